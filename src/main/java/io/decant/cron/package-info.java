/** DataImportCron: golden images that follow their source. */
@NullMarked
package io.decant.cron;

import org.jspecify.annotations.NullMarked;
