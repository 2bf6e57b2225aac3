package io.decant.transfer.status;

import io.decant.transfer.model.TransferRecord;

/** Fired once a claim records that its transfer has succeeded or failed. */
public record TransferEnded(TransferRecord record) {}
