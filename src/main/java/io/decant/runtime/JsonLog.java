package io.decant.runtime;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes Decant's log as one JSON object a line, naming the object that a pass works on. */
public final class JsonLog extends Handler {
  /** Held here, because the logging system forgets a logger that nobody refers to. */
  private static final Logger DECANT = Logger.getLogger("io.decant");

  private final Consumer<String> lines;

  JsonLog(Consumer<String> lines) {
    this.lines = lines;
    setFormatter(new SimpleFormatter());
  }

  public static synchronized void install() {
    if (DECANT.getUseParentHandlers()) {
      DECANT.addHandler(new JsonLog(line -> System.out.println(line)));
      DECANT.setUseParentHandlers(false);
    }
  }

  @Override
  public void publish(LogRecord record) {
    ObjectNode line = JsonNodeFactory.instance.objectNode();
    line.put("time", record.getInstant().truncatedTo(ChronoUnit.MILLIS).toString());
    line.put("level", record.getLevel().getName());
    line.put("logger", record.getLoggerName());
    Pass.current()
        .ifPresent(
            pass -> {
              line.put("reconciler", pass.reconcilerName());
              if (!pass.key().namespace().isEmpty()) {
                line.put("namespace", pass.key().namespace());
              }
              line.put("name", pass.key().name());
            });
    line.put("message", getFormatter().formatMessage(record));
    if (record.getThrown() != null) {
      StringWriter trace = new StringWriter();
      record.getThrown().printStackTrace(new PrintWriter(trace));
      line.put("exception", trace.toString());
    }
    lines.accept(line.toString());
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
