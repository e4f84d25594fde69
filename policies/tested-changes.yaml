# yaml-language-server: $schema=policy.schema.json
# A coding agent that cannot finish, or publish, with an edit that has not passed the tests.
keys:
  - {key: env:CODER_KEY, name: coder}

extends: coding-agent

workflow:
  states:
    edit:
      instruction: Read the code, and make the change if one is needed.
      tools: [read_file, search, edit_file, run_tests]
      end: true
      next:
        - {tool: edit_file, to: test}
    test:
      instruction: Run the tests, and mend what fails.
      tools: [read_file, search, edit_file, run_tests]
      next:
        # `failed` only knows the usual signs, so the runner's own word is asked for too.
        - {tool: run_tests, failed: false, result: '(?i)\bpass(ed|ing)?\b|\bok\b', to: passed}
    passed:
      instruction: Review the difference.
      tools: [read_file, search, edit_file, show_diff]
      end: true
      next:
        - {tool: edit_file, to: test}
        - {tool: show_diff, to: finish}
    finish:
      instruction: Open the pull request, and say what changed.
      tools: [read_file, edit_file, open_pull_request]
      hazardous: {requires: passed}
      end: true
      next:
        - {tool: edit_file, to: test}
