package dev.sanityeval.gateway;

import dev.sanityeval.config.Api;
import dev.sanityeval.config.ProviderSettings;
import dev.sanityeval.model.Script;
import dev.sanityeval.model.StandIn;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Who answers at the gateway. */
public sealed interface Upstream {
  boolean serves(Api api);

  /** A real provider. A local server may have no key. */
  record Provider(ProviderSettings settings, URI baseUrl, @Nullable String key, boolean bearer)
      implements Upstream {
    @Override
    public boolean serves(Api api) {
      return api.protocol() == settings.protocol();
    }

    @Override
    public String toString() {
      return "provider at " + baseUrl.getHost();
    }
  }

  /** {@code --mock}. */
  record Scripted(Script script) implements Upstream {
    @Override
    public boolean serves(Api api) {
      return true;
    }
  }

  /** One case's script or recording. */
  record Played(StandIn standIn) implements Upstream {
    @Override
    public boolean serves(Api api) {
      return true;
    }
  }
}
