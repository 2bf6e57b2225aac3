package io.decant.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentWire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Executors;
import tools.jackson.core.JacksonException;

/** Takes commands over HTTP, and only those that the leading controller signed for this pod. */
final class CommandServer implements AutoCloseable {
  private static final int LARGEST_COMMAND = 16 << 10;

  private final HttpServer server;
  private final Path identity;
  private final Operations operations;

  /** The kubelet keeps {@code uid} and {@code controller-key} current in {@code identity}. */
  CommandServer(InetSocketAddress address, Path identity, Store store) throws IOException {
    this.identity = identity;
    this.operations = new Operations(store);
    server = HttpServer.create(address, 128);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/health", exchange -> respond(exchange, 200, "ok"));
    server.createContext(AgentWire.PATH, this::handle);
  }

  void start() {
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(LARGEST_COMMAND);
    String signature = exchange.getRequestHeaders().getFirst(AgentWire.SIGNATURE_HEADER);
    if (!AgentWire.verify(
        Files.readString(identity.resolve("controller-key")),
        Files.readString(identity.resolve("uid")).strip(),
        body,
        Objects.requireNonNullElse(signature, ""))) {
      respond(exchange, 403, "The command is not signed for this agent by the leading controller.");
      return;
    }
    AgentCommand command;
    try {
      command = AgentWire.decode(body, AgentCommand.class);
    } catch (JacksonException malformed) {
      respond(exchange, 400, malformed.getOriginalMessage());
      return;
    }
    respond(exchange, 200, AgentWire.encode(operations.submit(command)));
  }

  private static void respond(HttpExchange exchange, int status, String text) throws IOException {
    respond(exchange, status, text.getBytes(UTF_8));
  }

  private static void respond(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
