name: objbench gate
description: Fail if a change makes a command cost more CPU time, memory or instructions.

inputs:
  command:
    description: What to measure, run in a copy of each side. Split into words, with no shell.
    required: true
  build:
    description: Commands that build a side, one a line. Each is split into words, with no shell.
    default: ""
  old:
    description: The git ref or folder to compare against. It is fetched if the checkout lacks it.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  new:
    description: The git ref or folder to judge.
    default: HEAD
  options:
    description: More options for objbench gate, such as --threshold time=3 --strict.
    default: ""
  artifact:
    description: The name under which the report is uploaded. Empty uploads nothing.
    default: objbench-gate

outputs:
  report:
    description: The folder that holds report.html, verdicts.json and junit.xml.
    value: ${{ steps.gate.outputs.report }}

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
      run: '"$GITHUB_ACTION_PATH/gate.sh"'
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && inputs.artifact != '' && steps.gate.outputs.report != '' }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.report }}
        if-no-files-found: ignore
