package io.decant.worker.format;

/** Either way of finding a VMDK's grains. */
sealed interface VmdkLayout extends Layout permits Vmdk, VmdkStream {
  VmdkHeader header();

  @Override
  default String name() {
    return "VMDK";
  }

  @Override
  default long virtualSize() {
    return header().virtualSize();
  }

  @Override
  default int clusterBytes() {
    return header().grainBytes();
  }
}
