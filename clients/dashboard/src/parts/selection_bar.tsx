import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Kernel, KernelsReport } from "../api/types";
import { useReport } from "../api/use_report";
import { change, linkTo, useAddress } from "../address";
import type { Selection } from "../selection";
import { type Choice, Select } from "./fields";
import { PlatformPicker } from "./platform_picker";

export interface ViewProps {
  kernels: KernelsReport;
  selection: Selection;
}

interface BarProps extends ViewProps {
  /** Given where several kernels can be shown at once: `suite`, `all`, or empty for one. */
  group?: string;
  children?: ComponentChildren;
}

function versionsOf({ name, versions }: Kernel): Choice[] {
  return [name, ...versions.slice(1).map((version) => `${name}@${version.slice(0, 8)}`)];
}

/** No kernel's name starts with `@`. */
const groups: Choice[] = [
  ["@suite", "The suite, averaged"],
  ["@all", "All kernels, averaged"],
];

export function SelectionBar({ kernels, selection, group, children }: BarProps): VNode {
  const { view } = useAddress();
  const [opened, setOpened] = useState(false);
  const whole = group
    ? { kernels: group }
    : { kernel: selection.kernel, problem: selection.problem };
  const matrix = useReport("matrix", opened ? whole : null).data;
  const chooseKernel = (value: string): void => {
    location.hash = linkTo(
      view,
      value.startsWith("@") ? { group: value.slice(1) } : { kernel: value },
    );
  };
  const problemLabel = (problem: string): string =>
    problem === "none" ? "No sizes" : problem || "Default";
  return (
    <div class="bar">
      <Select
        label="Kernel"
        value={group ? `@${group}` : selection.kernel}
        choices={[...kernels.kernels.flatMap(versionsOf), ...(group === undefined ? [] : groups)]}
        onChange={chooseKernel}
      />
      {!group && (
        <Select
          label="Problem"
          value={selection.problem}
          choices={selection.problems.map((problem) => [problem, problemLabel(problem)])}
          onChange={(problem) => change({ problem, page: undefined })}
        />
      )}
      <PlatformPicker
        offered={matrix && [...matrix.platforms, ...matrix.without_best]}
        chosen={selection.platforms}
        onOpen={() => setOpened(true)}
        onChange={(platform) => change({ platform, page: undefined }, true)}
      />
      {children}
    </div>
  );
}
