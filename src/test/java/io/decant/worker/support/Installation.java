package io.decant.worker.support;

import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.protocol.Wire;
import io.decant.worker.Main;
import java.nio.file.Path;

/** The worker as the image installs it, in a folder that any user may run it from. */
public final class Installation {
  private final WorkerFixture fixture;

  public Installation(WorkerFixture fixture) {
    this.fixture = fixture;
    fixture.sh(
        """
        chmod 755 .; mkdir -p home/{bin,lib/worker}; ln -s "$2" home/jre
        cp "$1/src/main/image/bin/decant-worker" home/bin/
        (cd "$3"; zip -qr0 "$OLDPWD/home/lib/worker.jar" io/decant/worker io/decant/protocol)
        for library in $(sed 's/#.*//' "$1/src/main/image/worker-libraries"); do
          tr : '\\n' <<<"$4" | grep "/$library-[0-9]" | xargs -d '\\n' cp -t home/lib/worker
        done
        """,
        Path.of("").toAbsolutePath().toString(),
        System.getProperty("java.home"),
        Main.class.getProtectionDomain().getCodeSource().getLocation().getPath(),
        System.getProperty("java.class.path"));
  }

  /** Runs a script in which {@code decant-worker} is a command; returns all that it printed. */
  public String sh(String script, String... arguments) {
    return fixture.sh("exec 2>&1; PATH=$PWD/home/bin:$PATH; " + script, arguments);
  }

  /** Runs a job as a pod would, behind the words of {@code prefix}. */
  public WorkerFixture.Result run(String prefix, Job job, Target target) {
    String output =
        sh("DECANT_JOB=$1 " + prefix + " decant-worker 2>/dev/null || true", Wire.encode(job));
    return new WorkerFixture.Result(
        Wire.report(output.lines().toList().getLast()).orElseThrow(),
        Path.of(target.volume().path()));
  }
}
