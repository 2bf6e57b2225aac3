package io.decant.worker.tree;

import io.decant.worker.os.Stat;

/**
 * One step in building a tree.
 *
 * @param path raw and relative to the tree's root; empty for the root itself
 * @param size a file's length
 * @param link a symbolic link's text, or the path of the entry that a hard link shares
 */
public record Entry(Kind kind, String path, Stat.Attributes attributes, long size, String link) {
  /** The order is part of the copy stream. */
  public enum Kind {
    DIRECTORY,
    /** Comes after all that is in a directory, whose mode and time can only then be set. */
    END_OF_DIRECTORY,
    FILE,
    SYMLINK,
    HARD_LINK,
    FIFO
  }
}
