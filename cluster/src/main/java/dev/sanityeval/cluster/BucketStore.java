package dev.sanityeval.cluster;

import com.github.davidmoten.aws.lw.client.Client;
import com.github.davidmoten.aws.lw.client.Credentials;
import com.github.davidmoten.aws.lw.client.HttpMethod;
import com.github.davidmoten.aws.lw.client.MaxAttemptsExceededException;
import com.github.davidmoten.aws.lw.client.Request;
import com.github.davidmoten.aws.lw.client.Response;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A store in an S3-compatible bucket, reached by the usual AWS variables and nothing else. */
record BucketStore(String path, String endpoint, Client client) implements ClusterStore {
  static final String SCHEME = "s3://";
  private static final Pattern PATH = Pattern.compile("[\\w.-]+(/[\\w.=-]+)*");
  private static final Pattern CODE = Pattern.compile("<Code>(\\w{1,64})</Code>");

  static BucketStore at(String location, ProcessEnvironment environment) {
    Problems problems = new Problems();
    String path = location.strip().substring(SCHEME.length()).replaceFirst("/+$", "");
    if (!PATH.matcher(path).matches()) {
      problems.add("--store", "must be s3://BUCKET/PREFIX, in letters, digits and . _ - /");
    }
    Function<String, Optional<String>> variable = name -> environment.get(name).map(String::strip);
    Optional<String> id = variable.apply("AWS_ACCESS_KEY_ID");
    Optional<String> secret = variable.apply("AWS_SECRET_ACCESS_KEY");
    if (id.isEmpty() || secret.isEmpty()) {
      problems.add(
          "the store %s needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Set both."
              .formatted(SCHEME + path));
    }
    Optional<String> token = variable.apply("AWS_SESSION_TOKEN");
    if (!(id.orElse("") + token.orElse("")).matches("\\p{Graph}*")) {
      problems.add(
          "AWS_ACCESS_KEY_ID or AWS_SESSION_TOKEN holds a character that no key has. Copy it again.");
    }
    String region =
        variable
            .apply("AWS_REGION")
            .or(() -> variable.apply("AWS_DEFAULT_REGION"))
            .orElse("us-east-1");
    if (!region.matches("[\\w-]+")) {
      problems.add("AWS_REGION", "must be a name such as eu-west-1.");
    }
    String endpoint =
        variable
            .apply("AWS_ENDPOINT_URL_S3")
            .or(() -> variable.apply("AWS_ENDPOINT_URL"))
            .orElse("https://s3." + region + ".amazonaws.com")
            .replaceFirst("/+$", "");
    if (!endpoint.matches("https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w.-]+)*")) {
      problems.add(
          "AWS_ENDPOINT_URL",
          "must be https://HOST[:PORT], or the same with http, and hold no login.");
    }
    problems.throwIfAny();
    return new BucketStore(
        path,
        endpoint,
        Client.s3()
            .region(region)
            .credentials(
                token.isPresent()
                    ? Credentials.of(id.orElseThrow(), secret.orElseThrow(), token.get())
                    : Credentials.of(id.orElseThrow(), secret.orElseThrow()))
            .baseUrlFactory((_, _) -> endpoint + "/")
            .connectTimeout(4, TimeUnit.SECONDS)
            .readTimeout(20, TimeUnit.SECONDS)
            .retryMaxAttempts(3)
            .build());
  }

  @Override
  public String location() {
    return SCHEME + path;
  }

  @Override
  public Optional<byte[]> get(String name) {
    Response response = call(client.path(path + "/" + name));
    return code(response).equals("NoSuchKey")
        ? Optional.empty()
        : Optional.of(accepted(response).content());
  }

  @Override
  public void put(String name, byte[] content) {
    Request put = client.path(path + "/" + name).method(HttpMethod.PUT);
    accepted(call(put.header("Content-Type", "application/octet-stream").requestBody(content)));
  }

  private Response call(Request request) {
    try {
      return request.response();
    } catch (UncheckedIOException | MaxAttemptsExceededException e) {
      throw failure(
          "cannot be reached at %s (%s). Check AWS_ENDPOINT_URL, and that the server runs."
              .formatted(endpoint, TemporalConnection.rootMessage(e)));
    }
  }

  private Response accepted(Response response) {
    if (!response.isOk()) {
      throw failure(
          "at %s answers %s. Check the bucket's name, AWS_REGION, and that the key may list, read and write it."
              .formatted(endpoint, (response.statusCode() + " " + code(response)).strip()));
    }
    return response;
  }

  private static String code(Response response) {
    Matcher code = CODE.matcher(response.isOk() ? "" : response.contentUtf8());
    return code.find() ? code.group(1) : "";
  }
}
