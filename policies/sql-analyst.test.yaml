cases:
  - name: no query before a look at the schema
    calls: [{name: run_query, arguments: {sql: SELECT count(*) FROM orders}}]
    expect: {verdict: blocked, findings: out_of_order}

  - name: no answer from one unchecked query
    history:
      - &described {name: describe_table, arguments: {table: orders}, result: "id, total"}
      - &counted {name: run_query, arguments: {sql: SELECT count(*) FROM orders}, result: "412"}
    answer: There are 412 orders.
    expect: {verdict: blocked, findings: early_answer}

  - name: a checked answer goes out
    history:
      - *described
      - *counted
      - {name: run_query, arguments: {sql: SELECT count(DISTINCT id) FROM orders}, result: "412"}
    answer: There are 412 orders, by both counts.
    expect: {verdict: pass}

  - name: the analyst's key only reads
    role: reader
    history: [*described]
    calls: [{name: run_query, arguments: {sql: UPDATE orders SET total = 0 WHERE id = 7}}]
    expect: {verdict: blocked, findings: read_only}
