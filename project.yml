title: spacy-adda
description: >
  Train a relation model on one corpus, adapt it to another without labels, and compare.
  Override a variable after the folder: `spacy project run adapt . --vars.target FILE`.
  No command lists outputs, so none is ever skipped and no result is stale.

vars:
  # Each is a file, a folder or a pattern. The defaults are a model-labelled demonstration.
  source: demo/source.jsonl
  target: demo/target.jsonl
  method: default
  seed: 0
  config: cnn.cfg
  # For `distant`: abstracts, and a table of known pairs.
  abstracts: assets/pubmed/bc6pm
  kb: assets/kb/hetio-interactions.tsv.gz
  names: assets/kb/hgnc.tsv.gz
  # For `typed`: a corpus with relation types, and its held-out part.
  typed_train: assets/corpora/chemprot/chemprot_training_abstracts.tsv
  typed_test: assets/corpora/chemprot/chemprot_development_abstracts.tsv
  # For `teach`: the teacher's config.
  teacher: transformer.cfg
  # For `adapt-parser`: a treebank, text to adapt to, and trees of such text to score on.
  treebank: demo/trees-source.conllu
  parser_text: demo/target.jsonl
  parser_gold: demo/trees-target.conllu
  parser_method: default
  data: assets
  runs: runs

workflows:
  adapt: [convert, train, adapt-model, evaluate]
  distant: [label-distantly, train, adapt-model, evaluate]
  teach: [convert, train, train-teacher, adapt-with-teacher, evaluate]
  adapt-parser: [parser-train, parser-adapt, parser-evaluate]

commands:
  - name: fetch
    help: Download the public corpora
    script:
      - python -m spacy_adda fetch all -o "${vars.data}"

  - name: convert
    help: Convert the source to JSON Lines
    script:
      - python -m spacy_adda convert "${vars.source}" -o "${vars.runs}/source.jsonl"

  - name: label-distantly
    help: Make the source from abstracts and a table of known pairs
    script:
      - >-
        python -m spacy_adda distant "${vars.abstracts}" --kb "${vars.kb}"
        --names "${vars.names}" -o "${vars.runs}/source.jsonl"

  - name: train
    help: Train on the source
    script:
      - >-
        python -m spacy_adda train "${vars.runs}/source.jsonl" --untyped
        --config "${vars.config}" --seed ${vars.seed} -o "${vars.runs}/trained"

  - name: adapt-model
    help: Adapt to the target, without its labels
    script:
      - >-
        python -m spacy_adda adapt "${vars.target}" --model "${vars.runs}/trained"
        --source "${vars.runs}/source.jsonl" --ner spacy_adda --method ${vars.method}
        --seed ${vars.seed} -o "${vars.runs}/adapted"

  - name: train-teacher
    help: Train a transformer on the source
    script:
      - >-
        python -m spacy_adda train "${vars.runs}/source.jsonl" --untyped
        --config "${vars.teacher}" --seed ${vars.seed} -o "${vars.runs}/teacher"

  - name: adapt-with-teacher
    help: Adapt to the target, which the teacher labels
    script:
      - >-
        python -m spacy_adda adapt "${vars.target}" --model "${vars.runs}/trained"
        --teacher "${vars.runs}/teacher" --ner spacy_adda --seed ${vars.seed}
        -o "${vars.runs}/adapted"

  - name: evaluate
    help: Print F1 before and after. On demo/ it is a demonstration only
    script:
      - >-
        python -m spacy_adda evaluate "${vars.target}" --if-labelled
        --baseline "${vars.runs}/trained" --model "${vars.runs}/adapted"

  - name: typed
    help: Train with relation types and directions, and score each type
    script:
      - python -m spacy_adda train "${vars.typed_train}" --seed ${vars.seed} -o "${vars.runs}/typed"
      - python -m spacy_adda evaluate "${vars.typed_test}" --model "${vars.runs}/typed"

  - name: parser-train
    help: Train a dependency parser on the treebank
    script:
      - >-
        python -m spacy_adda parser train "${vars.treebank}" --seed ${vars.seed}
        -o "${vars.runs}/parser"

  - name: parser-adapt
    help: Adapt the parser to text that has no trees
    script:
      - >-
        python -m spacy_adda parser adapt "${vars.parser_text}" --model "${vars.runs}/parser"
        --source "${vars.treebank}" --method ${vars.parser_method} --seed ${vars.seed}
        -o "${vars.runs}/parser-adapted"

  - name: parser-evaluate
    help: Print attachment scores before and after. On demo/ it is a demonstration only
    script:
      - >-
        python -m spacy_adda parser evaluate "${vars.parser_gold}"
        --baseline "${vars.runs}/parser" --model "${vars.runs}/parser-adapted"

  - name: table
    help: The cross-corpus table, as Markdown and JSON. It resumes when run again
    script:
      - python -m spacy_adda study cross-corpus --data "${vars.data}" -o "${vars.runs}/studies"

  - name: benchmark
    help: Speed and memory on this machine
    script:
      - python -m spacy_adda benchmark --data "${vars.data}"

  - name: bundle
    help: Train the bundled weights again
    script:
      - python -m spacy_adda build vectors --data "${vars.data}"
      - python -m spacy_adda build tagger --data "${vars.data}"
      - python -m spacy_adda build relation --data "${vars.data}"
