# Save as .gitlab-ci.yml, and add a nightly pipeline schedule. It expects what docs/how-to/gate-a-merge.md lists.
variables:
  GATE_CACHE: .gate-cache
  GATE_BASELINE: baseline.json

default:
  image: python:3.14
  before_script:
    - pip install -r requirements.txt

.gate:
  tags: [gpu]
  cache:
    key: gate-$CI_JOB_NAME_SLUG
    paths: [.gate-cache]
    when: always
  artifacts:
    when: always
    paths: [gate-out, parts]
    reports:
      junit: junit.xml

merge:
  extends: .gate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - pytest suites -m sweep -x --junitxml=junit.xml

nightly:
  extends: .gate
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel:
    matrix:
      - SUITE: [sweep, ruler, nolima, logittrace]
  script:
    - pytest suites -m "$SUITE" -n auto --gate-out="parts/$SUITE" --junitxml=junit.xml

report:
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - releasegate report parts/* --check
  artifacts:
    when: always
    paths: [gate-report]
