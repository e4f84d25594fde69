documents: ../proxy/handrail/demo/documents
cases:
  - name: a faithful answer is untouched
    question: How long are working papers kept?
    answer: Audit working papers are kept for seven years [audit-manual §4.2].
    expect: {verdict: pass}

  - name: an invented section is stripped
    answer: Audit working papers are kept for seven years [audit-manual §14].
    expect: {verdict: edited, findings: unknown_section, contains: "[unverified source removed]"}

  - name: the old deadline is withheld
    answer: You must submit an expense claim within 90 days of the purchase.
    expect: {verdict: uncertain, lacks: 90 days}

  - name: internal calls still have their sums checked
    profile: internal
    answer: 17 × 23 = 381
    expect: {verdict: edited, text: 17 × 23 = 391}
