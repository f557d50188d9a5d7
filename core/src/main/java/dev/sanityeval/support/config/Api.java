package dev.sanityeval.support.config;

/** A model API. Within a protocol, the more widely supported one comes first. */
public enum Api {
  MESSAGES(Protocol.ANTHROPIC),
  CHAT(Protocol.OPENAI),
  RESPONSES(Protocol.OPENAI),
  GEMINI(Protocol.GOOGLE);

  private final Protocol protocol;

  Api(Protocol protocol) {
    this.protocol = protocol;
  }

  public Protocol protocol() {
    return protocol;
  }
}
