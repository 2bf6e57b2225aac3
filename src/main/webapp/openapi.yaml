openapi: 3.1.0
info:
  title: Decant status API
  version: v1
  description: Read-only. A caller sees the namespaces whose claims they may list. A field without a value is left out.
servers:
  - url: /api
security:
  - kubernetes: []
paths:
  /status:
    get:
      summary: In brief, every transfer that has a claim
      responses:
        "200": {description: The transfers, content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /transfers:
    get:
      summary: One page of transfers in full
      parameters:
        - {name: namespace, in: query, schema: {type: string}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: strategy, in: query, schema: {$ref: "#/components/schemas/Strategy"}}
        - {name: search, in: query, description: Any part of namespace/name, schema: {type: string}}
        - {name: order, in: query, schema: {enum: [name, urgency], default: name}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The value of next or previous from another page, schema: {type: string}}
      responses:
        "200": {description: The page, content: {application/json: {schema: {$ref: "#/components/schemas/TransferPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /transfers/{namespace}/{name}:
    get:
      summary: The transfer into one claim
      parameters:
        - {name: namespace, in: path, required: true, schema: {type: string}}
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The transfer, content: {application/json: {schema: {$ref: "#/components/schemas/TransferDetail"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /dry-run:
    get:
      summary: What a clone would do
      description: What is left out about the target is taken from the source.
      parameters:
        - {name: source, in: query, required: true, description: namespace/name, schema: {type: string}}
        - {name: sourceKind, in: query, schema: {enum: [claim, snapshot], default: claim}}
        - {name: namespace, in: query, schema: {type: string}}
        - {name: storageClass, in: query, schema: {type: string}}
        - {name: size, in: query, description: The claim's request, example: 10Gi, schema: {type: string}}
        - {name: diskSize, in: query, description: "In place of size, the size as a DataVolume's storage field gives it", schema: {type: string}}
        - {name: volumeMode, in: query, schema: {enum: [Filesystem, Block]}}
        - {name: node, in: query, description: The node of the target's consumer, schema: {type: string}}
        - {name: inPlace, in: query, description: Asked for by annotation, schema: {type: boolean, default: false}}
        - {name: cloneInUse, in: query, description: With decant.io/cloneInUse, schema: {type: boolean, default: false}}
      responses:
        "200": {description: The planner's answer, content: {application/json: {schema: {$ref: "#/components/schemas/Forecast"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /pools:
    get:
      summary: Each node's pools, for callers who may list nodes
      responses:
        "200": {description: The nodes, content: {application/json: {schema: {$ref: "#/components/schemas/Nodes"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /user:
    get:
      summary: Whom the token stands for
      responses:
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    kubernetes: {type: http, scheme: bearer, description: Any token that the Kubernetes API accepts}
  responses:
    Problem:
      description: 400 for a wrong parameter, 401 without a valid token, 403 without the right, 404, or 503 while Kubernetes does not answer
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Kind: {enum: [import, upload, clone, move]}
    State: {enum: [Waiting, Running, Error, Failed, Succeeded], description: After Error Decant tries again; Failed is final}
    Strategy: {enum: [copy, snapshot, csi-clone]}
    Problem:
      type: object
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
    User:
      type: object
      required: [name, allNamespaces]
      properties:
        name: {type: string}
        allNamespaces: {type: boolean, description: Whether they may list claims everywhere}
    Listing:
      type: object
      required: [transfers]
      properties:
        notice: {type: string, description: Why Decant does nothing}
        transfers: {type: array, items: {$ref: "#/components/schemas/TransferStatus"}}
    TransferStatus:
      type: object
      required: [namespace, name, kind, state, phase, progress, restarts]
      properties:
        namespace: {type: string}
        name: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        source: {type: string}
        strategy: {type: string}
        state: {$ref: "#/components/schemas/State"}
        phase: {type: string}
        progress: {type: string, examples: [45.27%, N/A]}
        bytesDone: {type: integer}
        bytesTotal: {type: integer}
        bytesPerSecond: {type: integer}
        restarts: {type: integer}
        reason: {type: string}
        message: {type: string}
    TransferPage:
      type: object
      required: [total, unfiltered, offset, states, bytesPerSecond, items]
      properties:
        notice: {type: string, description: Why Decant does nothing}
        total: {type: integer, description: How many match on all pages}
        unfiltered: {type: integer, description: How many there are under no filter but namespace}
        offset: {type: integer, description: How many that match come before this page}
        states: {type: object, additionalProperties: {type: integer}, description: Counts under every filter but state}
        bytesPerSecond: {type: number, description: The summed rate of those counted in states}
        previous: {type: string, description: Absent on the first page}
        next: {type: string, description: Absent on the last page}
        items: {type: array, items: {$ref: "#/components/schemas/TransferDetail"}}
    TransferDetail:
      type: object
      required: [namespace, name, kind, state, phase, phases, restarts]
      properties:
        namespace: {type: string}
        name: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        source: {type: string, description: Never with a credential or a URL's query}
        strategy: {type: string}
        strategyReason: {type: string}
        state: {$ref: "#/components/schemas/State"}
        phase: {type: string}
        phases: {type: array, items: {$ref: "#/components/schemas/PhaseTime"}}
        percent: {type: number}
        bytesDone: {type: integer}
        bytesTotal: {type: integer}
        bytesPerSecond: {type: integer}
        secondsLeft: {type: integer}
        restarts: {type: integer}
        waitingFor: {type: string, description: The reason while the state is Waiting or Error}
        reason: {type: string}
        message: {type: string}
    PhaseTime:
      type: object
      required: [name, started, seconds]
      properties:
        name: {type: string}
        started: {type: string, format: date-time}
        seconds: {type: number}
    Forecast:
      type: object
      required: [target, state, phases, ruledOut]
      properties:
        target: {$ref: "#/components/schemas/Target"}
        state: {enum: [Ready, Waiting, Error, Failed], description: How the clone would begin}
        reason: {type: string}
        message: {type: string}
        strategy: {$ref: "#/components/schemas/Strategy"}
        strategyReason: {type: string}
        phases: {type: array, items: {type: string}}
        ruledOut: {type: array, items: {$ref: "#/components/schemas/Rejection"}}
    Target:
      type: object
      required: [namespace, storageClass, bytes, volumeMode, inPlace]
      properties:
        namespace: {type: string}
        storageClass: {type: string}
        bytes: {type: integer}
        volumeMode: {type: string}
        inPlace: {type: boolean}
    Rejection:
      type: object
      required: [strategy, reason, message, remedy]
      properties:
        strategy: {$ref: "#/components/schemas/Strategy"}
        reason: {type: string}
        message: {type: string}
        remedy: {type: string}
    Nodes:
      type: object
      required: [nodes]
      properties:
        nodes: {type: array, items: {$ref: "#/components/schemas/NodeStatus"}}
    NodeStatus:
      type: object
      required: [node, available, pools, volumesSetAside]
      properties:
        node: {type: string}
        available: {type: boolean, description: False while the node's agent is down}
        pools: {type: array, items: {$ref: "#/components/schemas/PoolStatus"}}
        volumesSetAside: {type: integer}
    PoolStatus:
      type: object
      required: [name, capacityBytes, freeBytes, promisedBytes, roomBytes, nodeCopyBytes]
      properties:
        name: {type: string}
        capacityBytes: {type: integer}
        freeBytes: {type: integer}
        promisedBytes: {type: integer}
        roomBytes: {type: integer, description: The largest volume that could be added}
        nodeCopyBytes: {type: integer, description: The part of promisedBytes that node copies give up when it is needed}
