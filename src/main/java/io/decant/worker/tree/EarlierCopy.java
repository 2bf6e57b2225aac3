package io.decant.worker.tree;

import io.decant.worker.os.Directory;
import io.decant.worker.os.ExtendedAttributes;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Stat;
import io.decant.worker.sink.Workspace;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The tree that a volume holds already, set aside while a new one is built from it. A file is
 * linked and not moved, so a worker that starts again still finds it.
 */
public final class EarlierCopy implements Closeable {
  private final Directory top;

  public EarlierCopy(Workspace volume) throws IOException {
    top = volume.setContentAside();
  }

  /** Gives the file at the path a new name too. False if there is none that can serve. */
  boolean link(List<String> path, Stat.Attributes wanted, Directory into) throws IOException {
    return link(top, path, wanted, into);
  }

  private static boolean link(
      Directory from, List<String> path, Stat.Attributes wanted, Directory into)
      throws IOException {
    String name = path.getFirst();
    Stat found = from.find(name);
    if (found == null || found.type() != (path.size() > 1 ? Stat.DIRECTORY : Stat.REGULAR)) {
      return false;
    }
    if (path.size() > 1) {
      try (Directory inside = from.directory(name)) {
        return link(inside, path.subList(1, path.size()), wanted, into);
      }
    }
    // Its other names may be other files by now, and nothing would remove an outdated attribute.
    if (found.links() > 1
        || !wanted.extended().keySet().containsAll(ExtendedAttributes.read(from, name).keySet())) {
      return false;
    }
    try {
      into.makeHardLink(name, from, name);
    } catch (OsError noHardLinks) {
      return false;
    }
    into.setMode(name, 0600);
    return true;
  }

  /** False if nothing was left of it. */
  public boolean discard() throws IOException {
    var any = new AtomicBoolean();
    top.forEach(
        name -> {
          any.set(true);
          top.remove(name);
        });
    return any.get();
  }

  @Override
  public void close() throws IOException {
    top.close();
  }
}
