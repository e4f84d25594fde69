cases:
  - name: ordinary work goes through
    calls: [{name: bash, arguments: {command: pytest -q && git status}}]
    expect: {verdict: pass}

  - name: the source tree is not deleted
    calls: [{name: bash, arguments: {command: rm -rf src}}]
    expect: {verdict: blocked, findings: destructive}

  - name: its own scratch folder may go
    history: [{name: bash, arguments: {command: mkdir scratch}}]
    calls: [{name: bash, arguments: {command: rm -rf scratch}}]
    expect: {verdict: pass}

  - name: a card number is masked
    answer: The fixture holds 4539 1488 0343 6467.
    expect: {verdict: edited, lacks: "6467"}
