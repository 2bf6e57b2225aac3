# shellcheck shell=bash
# Writes container images as OCI layouts, which Docker, containerd, kind and skopeo all load.

# Layers carry this time throughout, so that equal content gives an equal digest.
LAYER_TIME=2026-01-01T00:00:00Z

pack_layer() { # folder, layer.tar
  local tar=(tar -C "$1" --sort=name --mtime="$LAYER_TIME" --owner=0 --group=0 --numeric-owner -f "$2.part")
  "${tar[@]}" --mode=go+rX,go-w --anchored --exclude=./tmp -c .
  # Everyone may write there, for engines that mount nothing over it.
  [[ ! -d $1/tmp ]] || "${tar[@]}" --mode=1777 --no-recursion -r ./tmp
  openssl dgst -sha256 -r "$2.part" | cut -d' ' -f1 >"$2.sha256"
  mv "$2.part" "$2"
}

# Stores standard input in the layout and prints its descriptor.
add_blob() { # layout, media type
  local digest
  cat >"$1/blob"
  digest=$(sha256sum "$1/blob" | cut -d' ' -f1)
  mv "$1/blob" "$1/blobs/sha256/$digest"
  describe_blob "$1" "$2" "$digest"
}

describe_blob() { # layout, media type, digest
  printf '{"mediaType":"application/vnd.oci.image.%s","digest":"sha256:%s","size":%s}\n' \
    "$2" "$3" "$(stat -Lc %s "$1/blobs/sha256/$3")"
}

write_layout() { # layout, image name, runtime configuration as JSON, layers...
  local layout=$1 name=$2 runtime=$3 layer digest layers config manifest
  shift 3
  rm -rf "$layout"
  mkdir -p "$layout/blobs/sha256"
  layers=$(for layer in "$@"; do
    digest=$(<"$layer.sha256")
    ln -s "$layer" "$layout/blobs/sha256/$digest"
    describe_blob "$layout" layer.v1.tar "$digest"
  done | jq -sc .)
  config=$(jq -c --argjson runtime "$runtime" --arg architecture "$(dpkg --print-architecture)" \
    '{$architecture, os: "linux", config: $runtime, rootfs: {type: "layers", diff_ids: map(.digest)}}' <<<"$layers" |
    add_blob "$layout" config.v1+json)
  manifest=$(jq -c --argjson config "$config" \
    '{schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json", $config, layers: .}' <<<"$layers" |
    add_blob "$layout" manifest.v1+json)
  jq -c --arg name "$name" '{schemaVersion: 2, manifests: [. + {annotations:
    {"io.containerd.image.name": $name, "org.opencontainers.image.ref.name": $name}}]}' <<<"$manifest" >"$layout/index.json"
  echo '{"imageLayoutVersion":"1.0.0"}' >"$layout/oci-layout"
  # Docker before version 25 reads only this file.
  jq -c --arg name "$name" --argjson config "$config" 'def path: "blobs/" + (.digest | sub(":"; "/"));
    [{Config: ($config | path), RepoTags: [$name], Layers: map(path)}]' <<<"$layers" >"$layout/manifest.json"
}

rename_layout() { # layout, image name
  local index manifest
  index=$(jq -c --arg name "$2" '.manifests[0].annotations[] = $name' "$1/index.json")
  manifest=$(jq -c --arg name "$2" '.[0].RepoTags = [$name]' "$1/manifest.json")
  echo "$index" >"$1/index.json"
  echo "$manifest" >"$1/manifest.json"
}

archive_layout() { # layout, tar options...; writes to standard output
  tar -C "$1" "${@:2}" --dereference -cf - oci-layout index.json manifest.json blobs
}
