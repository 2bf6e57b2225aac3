package io.decant.agent;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.AgentWire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The agent's own store on a folder, behind a server that lets a test interfere with each command.
 */
public final class LoopbackAgent implements AutoCloseable {
  /** Decides what becomes of a command that changes a volume. */
  public interface Interceptor {
    /** Whether the controller gets to hear the answer, if {@code obey} was run at all. */
    boolean admit(AgentCommand.OnVolume command, Runnable obey);
  }

  /** The port is fixed, so each agent takes a loopback address of its own. */
  private final String address =
      "127.77.%d.%d".formatted(new Random().nextInt(256), 1 + new Random().nextInt(254));

  private final Store store;
  private final Operations operations;
  private final HttpServer server;
  private volatile Interceptor interceptor =
      (_, obey) -> {
        obey.run();
        return true;
      };

  public LoopbackAgent(Path folder) throws IOException {
    // Folders stand in for images too, so that no loop device is needed.
    store =
        new Store(
            new Pools(folder, new LoopDevices(folder.resolveSibling("links"))),
            Map.of("directory", new DirectoryMedium(), "image", new DirectoryMedium()));
    operations = new Operations(store);
    server = HttpServer.create(new InetSocketAddress(address, AgentWire.PORT), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext(AgentWire.PATH, this::handle);
    server.start();
  }

  public String address() {
    return address;
  }

  public void interceptWith(Interceptor interceptor) {
    this.interceptor = interceptor;
  }

  public List<Stored> volumes() {
    try {
      return store.volumes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      var command = AgentWire.decode(exchange.getRequestBody().readAllBytes(), AgentCommand.class);
      var answer = new AtomicReference<AgentReply>();
      if (!(command instanceof AgentCommand.OnVolume change)) {
        answer.set(submit(command));
      } else if (!interceptor.admit(change, () -> answer.set(submit(command)))) {
        // Hanging up delays every trial on this node, so a failure stands in for it. Not for a
        // fingerprint, whose failure is an answer: the clone then does without a node copy.
        if (change instanceof AgentCommand.Fingerprint) {
          return;
        }
        answer.set(new AgentReply(AgentReply.Result.FAILED, "No answer.", List.of(), List.of()));
      }
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(AgentWire.encode(answer.get()));
    }
  }

  private AgentReply submit(AgentCommand command) {
    try {
      return operations.submit(command);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
