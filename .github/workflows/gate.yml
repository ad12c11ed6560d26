# An example of both ways to use the action. docs/ci.md says how to take it into another repository.
name: PIR gate

on:
  pull_request:
  workflow_dispatch:
    inputs:
      base:
        description: The base build, as a wheel's URL or a pip requirement
        required: true
      head:
        description: The build under test
        required: true

permissions:
  contents: read

jobs:
  against-the-baseline:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          wheel: paddlepaddle==3.3.1
          baseline: reports/paddlepaddle-3.3.1.json
          run-args: --device cpu

  base-against-head:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          wheel: ${{ inputs.head }}
          base-wheel: ${{ inputs.base }}
