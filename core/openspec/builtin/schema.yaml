name: spec-driven
version: 1
description: Say why, say what the system must do, decide how, then list the work.
artifacts:
  - id: proposal
    generates: proposal.md
    description: Why the change is needed and what it covers
    template: proposal.md
    instruction: |
      Write proposal.md for a reviewer who must decide whether this change should happen. Keep it to a page, and leave the how to the design.

      - `## Why`: the problem and who has it, in 50 to 1000 characters.
      - `## What Changes`: one bullet for each difference that someone will notice. Put **BREAKING** on any that breaks existing use.
      - `## Capabilities`: each capability that is added or altered. A capability is a folder under openspec/specs/. Read those first, and reuse an existing id exactly where one fits; give a new one a kebab-case id. Each one listed here needs a delta file.
      - `## Impact`: the code, interfaces, data and dependencies that are touched.

      Keep these headings in English, whatever language the text is in.

      If no behaviour changes (a refactoring, tooling, documentation), list no capability and invent no requirement. Add the line `skip_specs: true` to the change's .openspec.yaml instead, keeping its `schema:` line (create the file with `schema: spec-driven` if it is missing).
  - id: specs
    generates: "specs/**/*.md"
    description: What the system must do afterwards, as deltas against the main specs
    template: spec.md
    requires: [proposal]
    instruction: |
      For each capability in the proposal, write specs/<capability-id>/spec.md inside the change's folder. No other file name is merged. Never edit openspec/specs/ yourself: archiving the change merges these deltas into it. With `skip_specs: true`, write nothing under specs/.

      Describe behaviour that can be observed and tested, not the code behind it. Use only these sections, spelled exactly so, and leave out those you do not need:

      - `## ADDED Requirements`: requirements that the main spec does not have yet.
      - `## MODIFIED Requirements`: the block you write replaces the existing one whole. Copy the entire requirement from openspec/specs/<capability-id>/spec.md, with its heading unchanged and every scenario under its current name, and then edit the copy. Text you leave out is lost; a scenario you leave out or retitle is an error.
      - `## REMOVED Requirements`: the exact heading, then a `**Reason**:` line and a `**Migration**:` line. To remove a capability's last requirement, also add `retire_capabilities: true` to the change's .openspec.yaml.
      - `## RENAMED Requirements`: a pair of lines, "- FROM: `### Requirement: Old name`" and "- TO: `### Requirement: New name`". To alter the text too, put it under MODIFIED with the new name.

      Every ADDED or MODIFIED requirement has:

      1. A heading `### Requirement: Name`, with three hashes and an ASCII colon, starting in the first column. A name appears once in a file, and matches the main spec letter for letter.
      2. Directly below it, a statement of at most 500 characters that contains the upper-case English word SHALL or MUST. The word in the heading or in a scenario does not count.
      3. At least one `#### Scenario: Name`, with four hashes, followed by `- **WHEN** ...` and `- **THEN** ...` bullets. Cover failures as well as success.

      A capability that has no main spec yet takes only ADDED, and its file opens with `## Purpose`: at least 50 characters on what the capability is for, with no TBD or TODO. Leave Purpose out for an existing capability.

      Anything else in the file never reaches the main spec, so add no other headings. Leave no HTML comment behind: a heading inside one still takes effect.
  - id: design
    generates: design.md
    description: How the change will be built, and why that way
    template: design.md
    requires: [proposal]
    instruction: |
      Write design.md when there is something to decide before coding: the change spans several parts of the system, adds a dependency, alters stored data, or carries a risk to security or speed. A small, obvious change needs only a few lines.

      Read the code first and name the real files and types. For each decision, give the choice, the reason, and the option you turned down. Say what is out of scope, what could go wrong, and how the change is rolled out and undone. Repeat neither the proposal nor the requirements.

      Settle now any question whose answer would alter the specs or the tasks. List as open only what can safely wait.
  - id: tasks
    generates: tasks.md
    description: The work, as a checklist in the order it is done
    template: tasks.md
    requires: [specs, design]
    instruction: |
      Write tasks.md as a checklist. Progress is read from its boxes, so work without a box is not tracked.

      - Group the tasks under numbered headings: `## 1. Name`, `## 2. Name`.
      - Write each task as `- [ ] 1.1 What to do`, unticked. The first number is that of its group, and no number is used twice.
      - Put a task after those it depends on. Keep each small enough to finish and check in one go, and say how to tell that it is done: a test, a command, something to observe.
      - Cover every requirement and scenario in the deltas. Put tests and documentation in the same group as the code they belong to.
      - Put `**Human-only.**` on a task that only a person can do.
      - Write no box inside a code fence or a comment, as it would count as open work, and no task for archiving the change.
apply:
  requires: [tasks]
  tracks: tasks.md
  instruction: |
    Read the change's documents, then do the open tasks in order. Tick a task, by turning its `[ ]` into `[x]`, as soon as it is finished and checked, and never before. Do only what the tasks ask for. If one is unclear, or the plan turns out to be wrong, stop and say so rather than guess.
