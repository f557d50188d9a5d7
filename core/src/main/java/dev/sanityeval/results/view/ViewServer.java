package dev.sanityeval.results.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.results.html.HtmlAssets;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;

/** Serves one page and its data on loopback. Every address starts with a random token. */
public final class ViewServer implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final Server server = new Server();
  private final ServerConnector connector;
  private final ViewQueries queries;
  private final String prefix = "/" + UUID.randomUUID().toString().replace("-", "") + "/";
  private final String page = page();

  private record Answer(int status, String type, String text) {
    static Answer error(int status, String message) {
      return new Answer(status, "application/json", Json.compact(Map.of("error", message)));
    }
  }

  /**
   * @param port 0 for any that is free
   * @throws InputException if the port is taken
   */
  public ViewServer(List<Path> folders, int port, CommandContext context) {
    queries = new ViewQueries(new RunIndex(folders, context.environment()::show), context.clock());
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
    connector.setHost(HOST);
    connector.setPort(port);
    server.addConnector(connector);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            Answer answer = answer(request);
            response.setStatus(answer.status());
            Map.of(
                    "Content-Type",
                    answer.type() + "; charset=utf-8",
                    "Cache-Control",
                    "no-store",
                    "X-Content-Type-Options",
                    "nosniff",
                    "Referrer-Policy",
                    "no-referrer",
                    "Content-Security-Policy",
                    "frame-ancestors 'none'",
                    "Cross-Origin-Resource-Policy",
                    "same-origin")
                .forEach(response.getHeaders()::put);
            response.write(true, UTF_8.encode(answer.text()), callback);
            return true;
          }
        });
    try {
      server.start();
    } catch (Exception e) {
      close();
      throw new InputException(
          "--port",
          "%d cannot be used: %s. Choose another, or leave the flag out."
              .formatted(port, e.getMessage()));
    }
  }

  private static String page() {
    String style =
        HtmlAssets.library("uplot", "dist/uPlot.min.css")
            + HtmlAssets.resource("report.css")
            + HtmlAssets.resource("view.css");
    String script =
        HtmlAssets.library("uplot", "dist/uPlot.iife.min.js")
            + HtmlAssets.script("runs.js", "history.js", "live.js", "view.js");
    return HtmlAssets.filler(
            style, Map.of("script", script, "results", HtmlAssets.resource("results.html")), true)
        .replace(HtmlAssets.resource("view.html"));
  }

  public String address() {
    return "http://" + HOST + ":" + connector.getLocalPort() + prefix;
  }

  private Answer answer(Request request) {
    // The port is not compared, so that it can be forwarded. Another site's name that leads here is
    // refused.
    String host = requireNonNullElse(request.getHeaders().get("Host"), "");
    String origin = request.getHeaders().get("Origin");
    if (!host.matches("(127\\.0\\.0\\.1|localhost)(:\\d+)?")
        || (origin != null && !origin.equals("http://" + host))) {
      return Answer.error(403, "This server answers only its own page, at " + HOST + ".");
    }
    String path = requireNonNullElse(request.getHttpURI().getPath(), "");
    if (!MessageDigest.isEqual(
        prefix.getBytes(UTF_8),
        path.substring(0, Math.min(path.length(), prefix.length())).getBytes(UTF_8))) {
      return Answer.error(403, "Open the address that `sanity view` printed. It has the token.");
    }
    if (!request.getMethod().equals("GET")) {
      return Answer.error(405, "This server only reads.");
    }
    if (path.equals(prefix)) {
      return new Answer(200, "text/html", page);
    }
    Fields query = Request.extractQueryParameters(request);
    try {
      return queries
          .answer(
              path.substring(prefix.length()), name -> requireNonNullElse(query.getValue(name), ""))
          .map(value -> new Answer(200, "application/json", Json.compact(value)))
          .orElse(Answer.error(404, "There is no such page."));
    } catch (InputException e) {
      return Answer.error(404, String.join(" ", e.problems()));
    } catch (IOException e) {
      return Answer.error(500, Wording.describe(e));
    }
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
