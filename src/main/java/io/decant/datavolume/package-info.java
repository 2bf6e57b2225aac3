/**
 * DataVolumes and DataSources: an adapter that makes a claim and reports what the pipeline does.
 */
@NullMarked
package io.decant.datavolume;

import org.jspecify.annotations.NullMarked;
