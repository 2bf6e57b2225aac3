package io.decant.web.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.upload.Delivery;
import io.decant.upload.Payload;
import io.decant.upload.Refused;
import io.decant.upload.UploadToken;
import io.decant.upload.UploadTokens;
import io.decant.upload.Uploads;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The core of tus 1.0.0, with its creation extension. */
record TusProtocol(UploadTokens tokens, Uploads uploads, UploadExchange exchange) {
  private static final String VERSION = "1.0.0";
  private static final String PART = "application/offset+octet-stream";

  /** {@code segment} names an upload, or is empty to create one. */
  void serve(String segment) throws IOException {
    HttpServletResponse response = exchange.response();
    String method =
        exchange.header("X-HTTP-Method-Override").orElse(exchange.request().getMethod());
    response.setHeader("Tus-Resumable", VERSION);
    response.setHeader("Tus-Version", VERSION);
    if (method.equals("OPTIONS")) {
      response.setHeader("Tus-Extension", "creation");
      response.setStatus(204);
    } else if (!exchange.header("Tus-Resumable").equals(Optional.of(VERSION))) {
      throw new Refused(412, "Send the header Tus-Resumable: " + VERSION + ".");
    } else if (method.equals("POST") && segment.isEmpty()) {
      create();
    } else if (method.equals("HEAD") && !segment.isEmpty()) {
      describe(tokens.read(exchange.authorization(), segment));
    } else if (method.equals("PATCH") && !segment.isEmpty()) {
      append(tokens.read(exchange.authorization(), segment));
    } else {
      response.setHeader("Allow", segment.isEmpty() ? "OPTIONS, POST" : "HEAD, OPTIONS, PATCH");
      throw new Refused(405, "Create an upload with POST, and send its bytes with PATCH.");
    }
  }

  private void create() {
    UploadToken ticket = tokens.read(exchange.authorization());
    uploads.check(ticket, 503);
    long size = number(UploadExchange.LENGTH);
    if (size == 0) {
      throw new Refused(400, "The file is empty.");
    }
    String segment = tokens.begin(ticket, size, exchange.checksum(checksumInMetadata()));
    exchange
        .response()
        .setHeader("Location", exchange.request().getServletPath() + "/tus/" + segment);
    exchange.response().setStatus(201);
  }

  private Optional<String> checksumInMetadata() {
    try {
      return exchange.header("Upload-Metadata").stream()
          .flatMap(pairs -> Stream.of(pairs.split(",", -1)))
          .map(pair -> pair.strip().split(" +", 2))
          .filter(pair -> pair.length == 2 && pair[0].equalsIgnoreCase("checksum"))
          .map(pair -> new String(Base64.getDecoder().decode(pair[1]), UTF_8))
          .findFirst();
    } catch (IllegalArgumentException malformed) {
      throw new Refused(400, "The checksum in Upload-Metadata is not in base64.");
    }
  }

  /** Which upload filled a claim is not recorded, so none is ever shown as the complete one. */
  private void describe(UploadTokens.Continued continued) throws IOException {
    uploads.check(continued.ticket(), 410);
    exchange.continueOn(
        uploads,
        continued.ticket(),
        _ -> {
          Position position = uploads.position(continued.ticket(), true);
          boolean same = position.id().equals(continued.upload().id());
          if (same && position.failure() != null) {
            throw new Refused(410, position.failure());
          }
          exchange.setNumber(UploadExchange.OFFSET, same ? position.offset() : 0);
          exchange.setNumber(UploadExchange.LENGTH, continued.upload().size());
        });
  }

  private void append(UploadTokens.Continued continued) throws IOException {
    if (!exchange.header("Content-Type").orElse("").toLowerCase(Locale.ROOT).startsWith(PART)) {
      throw new Refused(415, "Send the header Content-Type: " + PART + ".");
    }
    if (exchange.header("Upload-Checksum").isPresent()) {
      throw new Refused(
          400,
          "Upload-Checksum is not supported. Give the whole file's checksum in Upload-Metadata.");
    }
    Part part = continued.upload().from(number(UploadExchange.OFFSET));
    exchange.continueOn(
        uploads,
        continued.ticket(),
        body -> {
          Delivery delivery =
              uploads.send(
                  continued.ticket(), new Payload(body, part), UploadExchange.SYNC_PATIENCE);
          exchange.setNumber(UploadExchange.OFFSET, delivery.offset());
          exchange.response().setStatus(204);
        });
  }

  private long number(String header) {
    return exchange
        .header(header)
        .filter(text -> text.matches("\\d{1,18}"))
        .map(Long::parseLong)
        .orElseThrow(
            () -> new Refused(400, "Send a number of bytes in the header " + header + "."));
  }
}
