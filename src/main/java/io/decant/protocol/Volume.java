package io.decant.protocol;

/** A volume as a worker sees it: a block device, or the directory where it is mounted. */
public record Volume(String path, boolean block) {
  /** Where a Filesystem volume keeps its disk. */
  public static final String DISK_FILE = "disk.img";
}
