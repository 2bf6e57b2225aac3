package io.decant.transfer.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.api.Strategy;
import io.decant.security.pki.Signer;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.Timeline;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferProgress;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.WorkerStatus;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecordCodecTest {
  private static final Signer SIGNER = new Signer(new byte[] {1});

  private static final TransferRecord CLONE =
      TransferRecord.begin(TransferKind.CLONE, false, "r1", "uid-a1")
          .edit()
          .source(
              new TransferRecord.ResolvedSource(
                  "claim golden/os", Source.Stored.claim(new Key("golden", "os")), "s1"))
          .choice(new CloneChoice(Strategy.COPY, true, "Because; \"so\".", true, null))
          .state(TransferState.ERROR)
          .phase(PhaseName.HOST_CLONE)
          .status(new TransferRecord.Explanation("NetworkError", "Cut."))
          .lastFault(new TransferRecord.Explanation("NetworkError", "Cut."))
          .worker(new WorkerStatus("Failed", 2, 1, false, "pod", "prime"))
          .progress(new TransferProgress(5L, 10L, null, false))
          .filledVolume("pv")
          .timeline(Timeline.parse("Pending=1,HostClone=2"))
          .build();

  @Test
  void versionOneIsStoredAndReadAsThisText() {
    String json =
        """
        {"kind":"CLONE","inPlace":false,"revision":"r1","attempt":"uid-a1",\
        "source":{"description":"claim golden/os","stored":{"snapshot":false,"key":{"namespace":"golden","name":"os"}},"uid":"s1"},\
        "choice":{"strategy":"COPY","throughSnapshot":true,"fallback":"Because; \\"so\\".","twoPods":true},\
        "state":"ERROR","phase":"HOST_CLONE","status":{"reason":"NetworkError","message":"Cut."},\
        "lastFault":{"reason":"NetworkError","message":"Cut."},\
        "worker":{"phase":"Failed","restarts":2,"evictions":1,"ready":false,"pod":"pod","temporaryClaim":"prime"},\
        "progress":{"bytesDone":5,"bytesTotal":10,"preallocated":false},\
        "filledVolume":"pv","timeline":"Pending=1,HostClone=2"}""";
    String stored = "1;" + SIGNER.sign("transfer", "1", "uid", json) + ";" + json;

    assertThat(RecordCodec.decode(stored, "uid", SIGNER)).contains(CLONE);
    assertThat(RecordCodec.encode(CLONE, "uid", SIGNER)).isEqualTo(stored);
  }

  @Test
  void aRecordHoldsForItsOwnClaimAndKeyAlone() {
    String stored = RecordCodec.encode(CLONE, "uid", SIGNER);

    assertThat(RecordCodec.decode(stored, "other", SIGNER)).isEmpty();
    assertThat(RecordCodec.decode(stored, "uid", new Signer(new byte[] {2}))).isEmpty();
  }

  @Test
  void aRecordWithAnyEditIsNone() {
    String stored = RecordCodec.encode(CLONE, "uid", SIGNER);
    var random = new Random(13);
    for (int round = 0; round < 5000; round++) {
      int from = random.nextInt(stored.length());
      int to = Math.min(stored.length(), from + random.nextInt(4));
      String edited =
          stored.substring(0, from)
              + List.of("", ";", "1", "\"", " ", "{").get(random.nextInt(6))
              + stored.substring(to);

      assertThat(RecordCodec.decode(edited, "uid", SIGNER).isPresent())
          .as(edited)
          .isEqualTo(edited.equals(stored));
    }
  }
}
