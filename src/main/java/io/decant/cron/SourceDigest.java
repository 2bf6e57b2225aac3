package io.decant.cron;

import io.decant.api.DataImportCron;
import io.decant.api.Key;
import io.decant.api.Meta;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One version of a source: a hash with its algorithm, {@code etag:} and a hash, or {@code uid:} and
 * a UID.
 */
record SourceDigest(String text) {
  private static final Pattern FORM =
      Pattern.compile("[a-z0-9]{1,16}:([0-9a-f][0-9a-f-]{10}[0-9a-f])[0-9a-f-]{0,116}");

  /** Tenants can write where digests are kept, so nothing but this form gets into a name or URL. */
  static Optional<SourceDigest> parse(@Nullable String text) {
    return Meta.text(text)
        .map(given -> given.toLowerCase(Locale.ROOT))
        .filter(FORM.asMatchPredicate())
        .map(SourceDigest::new);
  }

  /** The name of this version's DataVolume, claim and snapshot. */
  Key importOf(DataImportCron cron) {
    int start = text.indexOf(':') + 1;
    return new Key(
        Meta.namespace(cron),
        cron.getSpec().managedDataSource() + "-" + text.substring(start, start + 12));
  }
}
