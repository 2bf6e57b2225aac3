package io.decant.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Meta;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentWire;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyPair;
import java.time.Duration;

/** Signs and sends commands, with a key that lives only in this process. */
final class AgentClient {
  private final KeyPair keys = AgentWire.newKeys();
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .connectTimeout(Duration.ofSeconds(3))
          .build();

  String publicKey() {
    return AgentWire.keyText(keys.getPublic());
  }

  AgentReply send(Pod agent, AgentCommand command) throws IOException {
    byte[] body = AgentWire.encode(command);
    String signature = AgentWire.sign(keys.getPrivate(), Meta.uid(agent), body);
    try {
      String address = agent.getStatus().getPodIP();
      HttpRequest request =
          HttpRequest.newBuilder(
                  new URI("http", null, address, AgentWire.PORT, AgentWire.PATH, null, null))
              .timeout(Duration.ofSeconds(20))
              .header(AgentWire.SIGNATURE_HEADER, signature)
              .POST(HttpRequest.BodyPublishers.ofByteArray(body))
              .build();
      HttpResponse<byte[]> response = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
      if (response.statusCode() != 200) {
        throw new IOException(new String(response.body(), UTF_8));
      }
      return AgentWire.decode(response.body(), AgentReply.class);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new IOException(stopping);
    } catch (URISyntaxException noAddress) {
      throw new IOException(noAddress);
    }
  }
}
