/** Reading and writing file trees without ever following a link. */
@NullMarked
package io.decant.worker.tree;

import org.jspecify.annotations.NullMarked;
