package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The writer runs in the agent's pod, where the controller is as blind to it as if it were down.
 */
@OnCluster
class CloneSourceWriteClusterTest {
  /** Copies go from the lowest inode or offset to the highest. */
  private static final String FUNCTIONS =
      """
      checksum() { if [ -b $1 ]; then cksum <$1; else cat $1/file* | cksum; fi; }
      overwrite() {
        if [ -b $1 ]; then echo new | dd of=$1 bs=1M seek=$2 conv=fsync status=none; return; fi
        echo new | dd of=$2 conv=notrunc,fsync status=none; touch -d 2020-02-02 $2
      }
      """;

  private static final String FILL =
      """
      if [ -b /mnt/source ]; then head -c 160M /dev/urandom >/mnt/source; exit; fi
      cd /mnt/source; head -c 160M /dev/urandom | split -b 256K - file; touch -d 2020-02-02 file*
      """;

  /** Writes behind the copy and then ahead of it. Prints each state that the source has had. */
  private static final String WRITE_IN_MID_COPY =
      """
      folder=/var/lib/decant/default/volumes/$1 copy=/var/lib/decant/default/incoming/$2
      source=/run/decant/$1 first=0 last=159 begun=$copy/image
      case $3 in
        directory) source=$folder/data ;;
        ext4) mount -n $source /tmp; source=/tmp ;;
      esac
      if [ -d $source ]; then
        set -- $(ls -i $source/file* | sort -n | sed 's/.* //'); first=$1 last=${@: -1}
        [ $source = /tmp ] || begun=$copy/data/${2##*/}
      fi
      checksum $source
      if [ -b $source ]; then { echo new; tail -c +5 $source; } | cksum
      else for f in $source/file*; do
        if [ $f = $first ]; then echo new; tail -c +5 $f; else cat $f; fi; done | cksum
      fi
      sync -f $source; touch $folder/watching
      until [ -s $begun ] || [ -d ${copy/incoming/volumes} ]; do sleep 0.002; done
      overwrite $source $first; overwrite $source $last
      checksum $source
      """;

  @ParameterizedTest
  @CsvSource({"directory, decant-local", "ext4, decant-image", "block, decant-local"})
  void aCloneHoldsOneStateOfItsSource(String kind, String storageClass, Sandbox sandbox) {
    var agent = new NodeAgent(Cluster.nodeB());
    Claim source = claim(sandbox, "source", kind, storageClass).on(agent.node()).create();
    sandbox.shell().mount(source).run(FILL);
    Claim clone = claim(sandbox, "clone", kind, storageClass).cloneOf(source).create();
    String name = Volumes.nameFor(source);
    var states =
        CompletableFuture.supplyAsync(
            () ->
                agent.run(
                    "exec unshare -m /bin/sh -ec \"$@\"",
                    FUNCTIONS + WRITE_IN_MID_COPY,
                    "sh",
                    name,
                    Volumes.nameFor(clone),
                    kind),
            Thread::startVirtualThread);
    Await.until(
        "the writer",
        () ->
            states.isDone()
                || agent.run("ls /var/lib/decant/default/volumes/$1", name).contains("watching"));

    clone.annotate(Annotations.SELECTED_NODE, agent.node());

    assertThat(states.join().lines())
        .hasSize(3)
        .doesNotHaveDuplicates()
        .contains(sandbox.shell().mount(clone).run(FUNCTIONS + "checksum /mnt/clone"));
  }

  private static Claim.Builder claim(
      Sandbox sandbox, String name, String kind, String storageClass) {
    Claim.Builder claim = sandbox.claim(name).storageClass(storageClass).size("256Mi");
    return kind.equals("block") ? claim.block() : claim;
  }
}
