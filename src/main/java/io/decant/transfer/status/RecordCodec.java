package io.decant.transfer.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.decant.security.pki.Signer;
import io.decant.transfer.model.TransferRecord;
import java.util.Optional;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * A record as the annotation {@code decant.io/transfer} holds it: {@code
 * <version>;<signature>;<JSON>}. The signature covers the claim's UID, so a record that is edited
 * or copied counts as none.
 */
final class RecordCodec {
  private static final String VERSION = "1";
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .changeDefaultPropertyInclusion(
              all -> all.withValueInclusion(JsonInclude.Include.NON_NULL))
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  private RecordCodec() {}

  static String encode(TransferRecord record, String claimUid, Signer signer) {
    String json = JSON.writeValueAsString(record);
    return VERSION + ";" + signer.sign(parts(claimUid, json)) + ";" + json;
  }

  static Optional<TransferRecord> decode(String text, String claimUid, Signer signer) {
    String[] fields = text.split(";", 3);
    return fields.length == 3
            && fields[0].equals(VERSION)
            && signer.signed(fields[1], parts(claimUid, fields[2]))
        ? Optional.of(JSON.readValue(fields[2], TransferRecord.class))
        : Optional.empty();
  }

  private static Object[] parts(String claimUid, String json) {
    return new Object[] {"transfer", VERSION, claimUid, json};
  }
}
