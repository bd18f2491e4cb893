import type { VNode } from "preact";
import type { Query } from "../api/client";
import type { Cell, Matrix } from "../api/types";
import { type CsvRow, saveFigure } from "../download";
import { useReport } from "../api/use_report";
import { efficiencyText, percentText, plural, settingsText, shellWord } from "../format";
import { Card, type Figure, Figures, Loaded } from "../parts/card";
import { CopyLine } from "../parts/fields";
import { SelectionBar, type ViewProps } from "../parts/selection_bar";
import { Badge, EfficiencyMark, Table } from "../parts/table";
import { linkTo, linkWith, useAddress } from "../address";
import { type Selection, queryOf } from "../selection";
import { useCommand } from "../welcome";
import { CellPanel } from "./cell_panel";
import { Grid, Key } from "./grid";

function matrixQuery(selection: Selection, group: string): Query {
  const query = queryOf(selection);
  return group ? { kernels: group, platforms: query.platforms } : query;
}

function csvOf(matrix: Matrix): CsvRow[] {
  return matrix.cells.map(({ source, destination, status, efficiency, interval, ...cell }) => ({
    ...{ source, destination, status, efficiency, low: interval?.low, high: interval?.high },
    ...{ settings: settingsText(cell.settings), reason: cell.reason },
  }));
}

function worstFirst(matrix: Matrix): Cell[] {
  return matrix.cells
    .filter((cell) => cell.efficiency !== null)
    .sort((a, b) => (a.efficiency ?? 0) - (b.efficiency ?? 0));
}

function figuresOf(matrix: Matrix): Figure[] {
  const [worst] = worstFirst(matrix);
  const [safest] = Object.entries(matrix.by_source).sort(([, a], [, b]) => (b ?? -1) - (a ?? -1));
  const count = (status: string): number => matrix.cells.filter((c) => c.status === status).length;
  return [
    {
      label: "Portability score",
      value: efficiencyText(matrix.score),
      detail: "mean of the cells",
    },
    {
      label: "Coverage",
      value: `${matrix.scored_cells} of ${matrix.cells.length}`,
      detail: `${count("failed")} failed, ${count("missing")} missing`,
    },
    {
      label: "Worst move",
      value: efficiencyText(worst?.efficiency),
      detail: worst && `${worst.source} → ${worst.destination}`,
    },
    {
      label: "Best source",
      value: efficiencyText(safest?.[1]),
      detail: worst && safest && `tuned on ${safest[0]}`,
    },
  ];
}

function Losses({ matrix }: { matrix: Matrix }): VNode {
  const link = ({ source, destination }: Cell): VNode => (
    <a href={linkWith({ source, destination })}>
      {source} → {destination}
    </a>
  );
  const outcome = ({ status, efficiency }: Cell): VNode =>
    status === "failed" ? <Badge state="failed" /> : <EfficiencyMark value={efficiency} />;
  return (
    <Card title="Costliest moves" note="Open one, or any cell, for its settings and advice.">
      <Table
        rows={worstFirst(matrix).slice(0, 8)}
        columns={[
          { heading: "Move", kind: "prose", cell: link },
          { heading: "Efficiency", kind: "number", cell: outcome },
          { heading: "Lost", kind: "number", cell: (c) => percentText(1 - (c.efficiency ?? 0)) },
        ]}
      />
    </Card>
  );
}

function ByKernel({ matrix, selection }: { matrix: Matrix; selection: Selection }): VNode {
  const link = (kernel: string): string =>
    linkTo("matrix", { kernel, platform: selection.platforms });
  return (
    <Card title="Score by kernel" note="Each on its default problem.">
      <Table
        rows={Object.entries(matrix.by_kernel).filter(([, { cells }]) => cells > 0)}
        columns={[
          { heading: "Kernel", cell: ([name]) => <a href={link(name)}>{name}</a> },
          { heading: "Score", kind: "number", cell: ([, k]) => <EfficiencyMark value={k.score} /> },
          { heading: "Cells", kind: "number", cell: ([, k]) => `${k.scored_cells} of ${k.cells}` },
        ]}
      />
    </Card>
  );
}

interface BodyProps {
  matrix: Matrix;
  selection: Selection;
  group: string;
}

function TooFew({ matrix, selection, group }: BodyProps): VNode {
  const command = useCommand();
  const kernel = group ? "himeno" : shellWord(selection.kernel);
  const words =
    matrix.version === "imported" ? `import FILE --kernel ${kernel}` : `sweep ${kernel}`;
  return (
    <Card title="A matrix needs two platforms" class="welcome">
      <p>
        {plural(matrix.platforms.length, "platform")} here{" "}
        {matrix.platforms.length === 1 ? "has" : "have"} a best.{" "}
        {selection.platforms.length > 0 ? "Choose more platforms, or add one:" : "To add one:"}
      </p>
      <CopyLine text={command(words)} />
      {!group && (
        <p>
          <a href={linkTo("kernel", { kernel: selection.kernel, problem: selection.problem })}>
            See what has been measured
          </a>
        </p>
      )}
    </Card>
  );
}

function Body({ matrix, selection, group }: BodyProps): VNode {
  const { options } = useAddress();
  if (matrix.platforms.length < 2) return <TooFew {...{ matrix, selection, group }} />;
  const open = matrix.cells.find(
    (cell) =>
      cell.source === options.get("source") && cell.destination === options.get("destination"),
  );
  const title = `Efficiency of ${{ suite: "the suite", all: "all kernels" }[group] ?? matrix.kernel}`;
  const left = [...new Set(matrix.without_best)];
  return (
    <>
      <Figures figures={figuresOf(matrix)} />
      <div class="matrix-layout">
        <Card
          title={title}
          class="matrix-card"
          note="A destination's speed with the source's best settings, over its speed with its own."
          csv={() => csvOf(matrix)}
          onSaveSvg={() => saveFigure("matrix", matrixQuery(selection, group))}
        >
          <Grid matrix={matrix} open={open} />
          <Key matrix={matrix} />
          {left.length > 0 && <p class="note">Left out, with no best: {left.join(", ")}.</p>}
        </Card>
        <div class="matrix-side">
          {open ? (
            <CellPanel {...{ matrix, selection, group }} cell={open} />
          ) : (
            <Losses matrix={matrix} />
          )}
          {group && !open && <ByKernel matrix={matrix} selection={selection} />}
        </div>
      </div>
    </>
  );
}

export function MatrixView({ kernels, selection }: ViewProps): VNode {
  const group = useAddress().options.get("group") ?? "";
  const report = useReport("matrix", matrixQuery(selection, group));
  return (
    <>
      <SelectionBar {...{ kernels, selection, group }} />
      <Loaded report={report}>{(matrix) => <Body {...{ matrix, selection, group }} />}</Loaded>
    </>
  );
}
