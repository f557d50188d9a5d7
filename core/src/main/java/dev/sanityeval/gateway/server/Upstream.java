package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.config.ProviderSettings;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** What answers a trial's model calls. */
public sealed interface Upstream {
  /** A script or a recording serves every API. */
  default boolean serves(Api api) {
    return true;
  }

  /** Tells the providers of one plan apart. It is empty for a script or a recording. */
  default String id() {
    return "";
  }

  /** A real provider. A local server may have no key. */
  record Provider(ProviderSettings settings, URI baseUrl, @Nullable String key, boolean bearer)
      implements Upstream {
    @Override
    public boolean serves(Api api) {
      return api.protocol() == settings.protocol();
    }

    @Override
    public String id() {
      return settings.name() + " " + baseUrl;
    }

    @Override
    public String toString() {
      return "provider at " + baseUrl.getHost();
    }
  }

  /** The script given with {@code --mock}. */
  record Scripted(MockScript script) implements Upstream {}

  /** One case's script or recording. */
  record Mocked(MockModel mockModel) implements Upstream {}
}
