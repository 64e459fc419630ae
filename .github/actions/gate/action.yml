name: objbench gate
description: Fail if a change costs time, memory or instructions.

inputs:
  command:
    description: What to measure, run in a copy of each side. Split into words, with no shell.
    required: true
  build:
    description: Commands that build a side, one a line. Each is split into words, with no shell.
    default: ""
  old:
    description: >-
      The git ref or folder to compare against, fetched if the checkout lacks it. By default, the
      first parent of a pull request's merge, or the commit before a push.
    default: ""
  new:
    description: The git ref or folder to judge.
    default: HEAD
  options:
    description: More options for objbench gate, such as --threshold time=3 --strict.
    default: ""
  artifact:
    description: >-
      The name under which the report is uploaded. A * becomes the job's name and a unique suffix.
      Empty uploads nothing.
    default: objbench-gate-*

outputs:
  report:
    description: The folder that holds report.html, verdicts.json and junit.xml.
    value: ${{ steps.gate.outputs.report }}
  artifact:
    description: The name of the uploaded report.
    value: ${{ steps.gate.outputs.artifact }}

runs:
  using: composite
  steps:
    - name: Build objbench
      shell: bash
      run: '"$GITHUB_ACTION_PATH/build.sh"'
    - name: Measure both sides on this machine
      id: gate
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell code.
      env:
        GATE_COMMAND: ${{ inputs.command }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_OLD: ${{ inputs.old }}
        GATE_NEW: ${{ inputs.new }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_ARTIFACT: ${{ inputs.artifact }}
        GATE_PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        GATE_PULL_BASE: ${{ github.event.pull_request.base.sha }}
        GATE_BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
      run: '"$GITHUB_ACTION_PATH/gate.sh"'
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.gate.outputs.artifact != '' }}
      with:
        name: ${{ steps.gate.outputs.artifact }}
        path: ${{ steps.gate.outputs.report }}
        if-no-files-found: ignore
