cases:
  - name: no finishing while a test fails
    history: [{name: edit_file}, {name: run_tests, result: "1 failed, 11 passed"}]
    answer: One test still fails.
    expect: {verdict: blocked, findings: early_answer}

  - name: a run that says nothing has not passed
    history: [{name: edit_file}, {name: run_tests, result: Killed}]
    answer: Done.
    expect: {verdict: blocked, findings: early_answer}

  - name: a tested and reviewed change is published
    history: [{name: edit_file}, {name: run_tests, result: 12 passed}, {name: show_diff}]
    calls: [{name: open_pull_request}]
    expect: {verdict: pass}

  - name: a later edit needs the tests again
    history: [{name: edit_file}, {name: run_tests, result: 12 passed}, {name: show_diff}, {name: edit_file}]
    calls: [{name: open_pull_request}]
    expect: {verdict: blocked, findings: out_of_order}
