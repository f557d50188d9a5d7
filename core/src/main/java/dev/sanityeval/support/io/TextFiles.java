package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.input.BOMInputStream;

/** Reads the small text files that people write. */
public final class TextFiles {
  private static final int MAX_BYTES = 1 << 20;

  private TextFiles() {}

  /**
   * @param name what messages call the file
   * @throws InputException if it is missing, too large or not UTF-8
   */
  public static String read(Path file, String name) {
    if (Files.isDirectory(file)) {
      throw new InputException(name + ": is a folder, and a file is needed.");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new InputException(name + ": is larger than the limit of 1 MiB.");
      }
      return decode(bytes, name);
    } catch (IOException e) {
      throw new InputException(Wording.describe(e));
    }
  }

  public static String decode(byte[] bytes, String name) {
    try (InputStream in = BOMInputStream.builder().setByteArray(bytes).get()) {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readAllBytes())).toString();
    } catch (IOException _) {
      throw new InputException(name + ": is not UTF-8 text. Save it as UTF-8.");
    }
  }
}
