name: pirmatrix
description: Install a Paddle wheel, run the PIR matrix on it, and fail if anything got worse.

inputs:
  wheel:
    description: The build under test, as a wheel's path or URL, or a pip requirement.
    required: true
  baseline:
    description: A baseline or results file to compare it with. Give this or base-wheel.
    default: ""
  base-wheel:
    description: A second build to compare it with, such as that of a pull request's base. Its values judge too.
    default: ""
  only:
    description: Op names or globs, with commas. Only these are run and gated.
    default: ""
  source:
    description: A checkout of Paddle with its history, from which the wheel was built. Give this with changed.
    default: ""
  changed:
    description: The revision that the change started from. The change is reviewed, and only what it reaches is run.
    default: ""
  run-args:
    description: More arguments for `pirmatrix run`, separated by spaces.
    default: ""
  python-version:
    description: A Python that the wheels fit.
    default: "3.11"
  name:
    description: The name of the artifact, and of the folder that holds the results and reports.
    default: pirmatrix-reports

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Inputs travel in the environment, where the shell cannot take them for code.
    - name: Run and gate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PADDLE: ${{ inputs.wheel }}
        BASELINE: ${{ inputs.baseline }}
        BASE_PADDLE: ${{ inputs.base-wheel }}
        ONLY: ${{ inputs.only }}
        SOURCE: ${{ inputs.source }}
        CHANGED: ${{ inputs.changed }}
        RUN_ARGS: ${{ inputs.run-args }}
        REPORTS: ${{ inputs.name }}
      run: |
        : "${PADDLE:?the wheel input is empty}"
        # setup-python does not export this when it leaves the environment alone, and its Python may need it.
        export LD_LIBRARY_PATH=${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        read -rd '' -a arguments <<<"$RUN_ARGS" || true
        "$GITHUB_ACTION_PATH/scripts/gate" "${arguments[@]}"

    - name: Write the job summary
      if: always()
      shell: bash
      env:
        REPORTS: ${{ inputs.name }}
      run: |
        if [[ -f $REPORTS/summary.md ]]; then cat -- "$REPORTS/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi

    - name: Keep the reports
      if: always()
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.name }}
        if-no-files-found: ignore
