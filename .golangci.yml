version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nilerr
    - unconvert
  settings:
    # The import order of docs/architecture.md, from the top.
    depguard:
      rules:
        screens:
          files: ["${base-path}/{engine,docid,eval,internal}/**"]
          deny:
            - {pkg: "ddro/app", desc: "nothing beneath the screens knows of them"}
            - {pkg: "ddro/views", desc: "nothing beneath the screens knows of them"}
        panes:
          files: ["${base-path}/views/**"]
          deny:
            - {pkg: "ddro/app", desc: "a pane shows plain data"}
            - {pkg: "ddro/engine$", desc: "a pane shows plain data"}
            - {pkg: "ddro/engine/tensor", desc: "a pane shows plain data"}
        front-door:
          files: ["${base-path}/engine/*/**", "${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: "ddro/engine$", desc: "engine passes each package what it needs"}
        transfer:
          files: ["${base-path}/engine/internal/{diagnose,stage,teach,carry,trainset,evaluate,retriever,catalog,scheme,encoder,models,migrate}/**", &plumbing "${base-path}/engine/internal/{spelling,coverage,prepared,tokens,pairs,doc2query,interchange,workdir,cache,memo,private}/**"]
          deny:
            - {pkg: "ddro/engine/internal/transfer", desc: "only the packages above it import it"}
        stage:
          files: ["${base-path}/engine/internal/{diagnose,teach,carry,trainset,evaluate,retriever,catalog,scheme,encoder,models,migrate}/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/stage", desc: "only the packages above it import it"}
        trainset:
          files: ["${base-path}/engine/internal/{diagnose,evaluate,retriever,catalog,scheme,encoder,models,migrate}/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/trainset", desc: "only the packages above it import it"}
        evaluate:
          files: ["${base-path}/engine/internal/{retriever,catalog,scheme,encoder,models,migrate}/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/evaluate", desc: "only the packages above it import it"}
        retriever:
          files: ["${base-path}/engine/internal/{catalog,scheme,encoder,models,migrate}/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/retriever", desc: "only the packages above it import it"}
        catalog:
          files: ["${base-path}/engine/internal/{scheme,encoder,models,migrate}/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/catalog", desc: "only the packages above it import it"}
        scheme:
          files: ["${base-path}/engine/internal/{encoder,models}/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/scheme", desc: "only the packages above it import it"}
        encoder:
          files: ["${base-path}/engine/internal/models/**", *plumbing]
          deny:
            - {pkg: "ddro/engine/internal/encoder", desc: "only the packages above it import it"}
        models:
          files: [*plumbing]
          deny:
            - {pkg: "ddro/engine/internal/models", desc: "only the packages above it import it"}
        public:
          files: ["${base-path}/engine/*/**", "!${base-path}/engine/internal/**"]
          deny:
            - {pkg: "ddro/engine/internal", desc: "these packages lie beneath the internal ones"}
        train:
          files: ["${base-path}/engine/{policy,sentence,t5,bert,team,tensor}/**", "!$test"]
          deny:
            - {pkg: "ddro/engine/train", desc: "a model knows nothing of its training"}
        policy:
          files: ["${base-path}/engine/{t5,bert,tensor}/**", "!$test"]
          deny:
            - {pkg: "ddro/engine/policy", desc: "a model knows nothing of the trie"}
            - {pkg: "ddro/engine/search", desc: "a model knows nothing of the trie"}
        libtorch:
          files: ["$all", "!${base-path}/engine/tensor/**"]
          deny:
            - {pkg: "github.com/sugarme/gotch", desc: "only tensor calls libtorch"}
        foundations:
          files: ["${base-path}/{docid,eval}/**", "${base-path}/internal/{table,tabular,textfile}/**", "!$test"]
          deny:
            - {pkg: "ddro/engine", desc: "these stand alone"}
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
formatters:
  enable:
    - gofmt
