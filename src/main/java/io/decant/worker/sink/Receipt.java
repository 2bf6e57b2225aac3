package io.decant.worker.sink;

import io.decant.worker.os.Directory;
import io.decant.worker.os.Names;
import io.decant.worker.os.OsError;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The extended attributes of a volume's root that say which attempt filled it. */
final class Receipt {
  private static final String FILLED_BY = "user.decant.filled-by";
  private static final String LABELS = "user.decant.labels";

  /** A volume is untrusted, so it may give only such labels as an image could. */
  private static final Pattern LABEL =
      Pattern.compile(
          "([a-z0-9]{1,30}\\.){0,4}kubevirt\\.io/[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
              + "=(\\p{Alnum}([\\w.-]{0,61}\\p{Alnum})?)?");

  private final Directory root;
  private final String transferId;
  private final String workName;

  Receipt(Directory root, String transferId, String workName) {
    this.root = root;
    this.transferId = transferId;
    this.workName = workName;
  }

  boolean isPresent() throws IOException {
    return root.attribute(FILLED_BY).equals(text());
  }

  void write() throws IOException {
    root.offerAttribute(FILLED_BY, text());
  }

  /** Names the attempt and what it left, so that a volume emptied since is not taken as filled. */
  private String text() throws IOException {
    var names = new AtomicLong();
    root.forEach(
        name -> {
          if (!Workspace.belongsToStorage(name) && !name.equals(workName)) {
            names.addAndGet(name.hashCode() * 31L + 1);
          }
        });
    return Names.raw(transferId) + " " + Long.toHexString(names.get());
  }

  /** Withdraws the receipt of any attempt. */
  void clear() throws OsError {
    if (!root.attribute(FILLED_BY).isEmpty() || !root.attribute(LABELS).isEmpty()) {
      root.offerAttribute(FILLED_BY, "");
      root.offerAttribute(LABELS, "");
      root.sync();
    }
  }

  void keepLabels(Map<String, String> labels) {
    if (!labels.isEmpty()) {
      root.offerAttribute(
          LABELS,
          labels.entrySet().stream()
              .map(label -> label.getKey() + "=" + label.getValue())
              .collect(Collectors.joining("\n")));
    }
  }

  Map<String, String> labels() {
    var labels = new TreeMap<String, String>();
    for (String line : root.attribute(LABELS).lines().filter(LABEL.asMatchPredicate()).toList()) {
      labels.put(line.substring(0, line.indexOf('=')), line.substring(line.indexOf('=') + 1));
    }
    return labels;
  }
}
