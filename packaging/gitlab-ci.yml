# Reviews each merge request of a kernel repository. The runner needs the kverdict package and
# user namespaces; a shell runner keeps the cache between jobs.
kverdict:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - kverdict review "$CI_MERGE_REQUEST_DIFF_BASE_SHA..HEAD" --quick --out kverdict-runs/ci
  after_script:
    - kverdict report kverdict-runs/ci --format junit > kverdict-runs/junit.xml
    - kverdict report kverdict-runs/ci --format html > kverdict-runs/report.html
  artifacts:
    when: always
    paths: [kverdict-runs/report.html]
    reports:
      junit: kverdict-runs/junit.xml
