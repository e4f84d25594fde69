# yaml-language-server: $schema=policy.schema.json
# An analyst that looks at the schema before it queries, and checks a result before it answers.
keys:
  - {key: env:ANALYST_KEY, name: analyst, role: reader}

actions: {on_destructive: redirect}
loops: {}
schema: {}

workflow:
  states:
    explore:
      instruction: Read the definition of each table that you will use. State no figure yet.
      tools: [list_tables, describe_table]
      end: true                         # for a message that needs no data, such as "Thanks"
      next:
        - {tool: describe_table, failed: false, to: query}
    query:
      instruction: Write the query that answers the question.
      tools: [list_tables, describe_table, run_query]
      next:
        - {tool: run_query, failed: false, to: verify}
    verify:
      instruction: Check the result with a second query that reaches it another way.
      tools: [list_tables, describe_table, run_query]
      next:
        - {tool: run_query, failed: false, to: answer}
    answer:
      instruction: Give the answer, and say whether the two queries agreed.
      tools: [list_tables, describe_table, run_query]
      end: true
