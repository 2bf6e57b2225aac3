/**
 * What is known about storage classes, and the objects that publish it and the settings in force.
 */
@NullMarked
package io.decant.storage;

import org.jspecify.annotations.NullMarked;
