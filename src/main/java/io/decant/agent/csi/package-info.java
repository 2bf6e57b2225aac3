/** The agent's CSI services, which the kubelet calls. */
@NullMarked
package io.decant.agent.csi;

import org.jspecify.annotations.NullMarked;
