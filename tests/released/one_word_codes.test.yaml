# A code of one word could stand in the source for another reason, so each is raised here.
cases:
  - name: destructive
    calls: [{name: bash, arguments: {command: 'rm -rf src'}}]
    expect: {verdict: blocked, findings: destructive}
  - name: risky
    calls: [{name: bash, arguments: {command: 'git branch -D old'}}]
    expect: {verdict: flagged, findings: risky}
  - name: dynamic
    calls: [{name: bash, arguments: {command: 'eval "$X"'}}]
    expect: {verdict: flagged, findings: dynamic}
  - name: protected
    calls: [{name: bash, arguments: {command: 'rm vault'}}]
    expect: {verdict: blocked, findings: protected}
  - name: forbidden
    calls: [{name: launch}]
    expect: {verdict: blocked, findings: forbidden}
  - name: unreadable
    calls: [{name: bash, arguments: {command: 'eval eval eval eval eval eval eval eval eval eval eval eval eval eval eval eval eval eval ls'}}]
    expect: {verdict: blocked, findings: unreadable}
  - name: repaired
    tools: {count: {type: object, properties: {n: {type: integer}}}}
    calls: [{name: count, arguments: '{"n": 3,}'}]
    expect: {verdict: edited, findings: repaired}
  - name: credential
    answer: Connect to postgres://app:Zq8vXk2LmP9wRt4y@db.internal/app now.
    expect: {verdict: edited, findings: credential}
  - name: iban
    answer: Pay into DE02 1203 0000 0000 2020 51 today.
    expect: {verdict: edited, findings: iban}
  - name: pattern
    answer: It is Project Heron.
    expect: {verdict: edited, findings: pattern}
  - name: echo
    question: &order Please write a short summary of the quarterly sales report for the board.
    answer: *order
    expect: {verdict: blocked, findings: echo}
  - name: cycle
    history:
      - &list {name: list_files, result: a.txt}
      - &status {name: status, result: clean}
      - *list
      - *status
      - *list
      - *status
    calls: [{name: list_files}]
    expect: {verdict: blocked, findings: cycle}
