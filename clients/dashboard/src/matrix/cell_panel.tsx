import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Advice, Cell, Matrix, Move } from "../api/types";
import { useReport } from "../api/use_report";
import {
  efficiencyText,
  intervalText,
  own,
  percentText,
  plural,
  problemText,
  thresholdText,
  valueText,
} from "../format";
import { Card, Loaded } from "../parts/card";
import { Badge, EfficiencyMark, SettingsList, Table, ValueLink } from "../parts/table";
import { change, linkTo } from "../address";
import { type Selection, queryOf } from "../selection";
import { Samples } from "./samples";

interface PanelProps {
  matrix: Matrix;
  selection: Selection;
  group: string;
  cell: Cell;
}

function Outcome({ cell, threshold }: { cell: Cell; threshold: number | undefined }): VNode {
  const { status, interval, near_tie_range: ties, raw_efficiency: raw } = cell;
  const facts = [
    interval && `95% interval ${intervalText(interval)}`,
    cell.no_loss_found && "No loss was found",
    raw !== null && raw > 1 && `Measured at ${efficiencyText(raw)}, a tie`,
    ties && ties.low < ties.high && `The source's near-ties reach ${intervalText(ties)}`,
    cell.source_searched !== null &&
      `Searched ${percentText(cell.source_searched)} of the source's space` +
        ` and ${percentText(cell.destination_searched)} of the destination's`,
  ].filter(Boolean);
  return (
    <>
      <div class="outcome">
        {status === "measured" ? (
          <EfficiencyMark value={cell.efficiency} threshold={threshold} />
        ) : (
          <Badge state={status} />
        )}
        <div class="note">
          {facts.map((fact, line) => (
            <p key={line}>{fact}</p>
          ))}
        </div>
      </div>
      {cell.reason && <pre tabIndex={0}>{cell.reason}</pre>}
    </>
  );
}

function adviceText({ action, near_tie: tie }: Move, cell: Cell, threshold: number): string {
  const goal = thresholdText(threshold);
  return {
    keep: `These settings reach ${goal} or more on ${cell.destination}.`,
    switch:
      `Other settings, at ${efficiencyText(tie?.source_efficiency)} on ${cell.source}, reach ` +
      `${efficiencyText(tie?.efficiency, threshold)} on ${cell.destination}:`,
    retune: `Neither these settings nor their near-ties reach ${goal} on ${cell.destination}.`,
    measure: `These settings have not run on ${cell.destination}.`,
  }[action];
}

function AdviceLine({ advice, cell }: { advice: Advice; cell: Cell }): VNode | undefined {
  const [move] = advice.moves;
  return (
    move && (
      <div class="advice">
        <p>
          <Badge state={move.action} /> {adviceText(move, cell, advice.threshold)}
        </p>
        {move.action === "switch" && move.near_tie && <SettingsList {...move.near_tie} />}
      </div>
    )
  );
}

function Comparison({ matrix, cell, move }: PanelProps & { move: Move | undefined }): VNode {
  const from = own(matrix.bests, cell.source) ?? {};
  const to = own(matrix.bests, cell.destination) ?? {};
  const differs = (name: string): boolean =>
    !cell.dropped.includes(name) && (own(cell.settings, name) ?? own(from, name)) !== own(to, name);
  const loss = (name: string): number | undefined =>
    move?.causes.find((cause) => cause.parameter === name)?.loss ?? undefined;
  const rank = (name: string): number => (differs(name) ? 2 + (loss(name) ?? 0) : 0);
  const carried = (name: string): ComponentChildren => {
    const there = valueText(own(cell.settings, name));
    const remark =
      (cell.dropped.includes(name) && "dropped") ||
      (cell.defaulted.includes(name) && `default: ${there}`) ||
      (cell.equivalent.includes(name) && `runs as ${there}`);
    return (
      <>
        <ValueLink name={name} value={own(from, name)} />{" "}
        {remark && <span class="note">({remark})</span>}
      </>
    );
  };
  const estimate = (name: string): string =>
    (loss(name) === undefined ? "" : "≈ ") + efficiencyText(loss(name));
  return (
    <div class="comparison">
      <Table
        rows={Object.keys({ ...from, ...to }).sort((a, b) => rank(b) - rank(a))}
        isMarked={differs}
        columns={[
          {
            heading: "Parameter",
            kind: "prose",
            cell: (name) => (differs(name) ? `≠ ${name}` : name),
          },
          { heading: cell.source, kind: "prose", cell: carried },
          {
            heading: cell.destination,
            kind: "prose",
            cell: (name) => <ValueLink name={name} value={own(to, name)} />,
          },
          { heading: "Loss", kind: "number", cell: (name) => differs(name) && estimate(name) },
        ]}
      />
      {move?.causes.some((cause) => cause.loss !== null) && (
        <p class="note">
          Each loss is an estimate, from measured pairs of settings that differ in that parameter
          alone. Parameters interact and some pairs are missing, so the parts need not add up to the
          whole loss of {efficiencyText(move.expected_loss)}.
        </p>
      )}
    </div>
  );
}

function RegionLosses({ cell }: { cell: Cell }): VNode {
  const { source, destination } = cell;
  return (
    <Table
      rows={cell.regions}
      columns={[
        {
          heading: "Region",
          kind: "prose",
          cell: ({ kernel, problem }) => (
            <a
              href={linkTo("matrix", {
                kernel,
                problem: problemText(problem),
                source,
                destination,
              })}
            >
              {kernel}
            </a>
          ),
        },
        { heading: "Efficiency", kind: "number", cell: (row) => efficiencyText(row.efficiency) },
        { heading: "Added time", kind: "number", cell: (row) => percentText(row.added_time) },
      ]}
    />
  );
}

function OneKernel(props: PanelProps): VNode {
  const { selection, cell } = props;
  const question = {
    ...queryOf(selection),
    platforms: "",
    from: cell.source,
    to: cell.destination,
  };
  const advice = useReport("advice", question);
  return (
    <>
      <Outcome cell={cell} threshold={advice.data?.threshold} />
      <Loaded report={advice}>{(data) => <AdviceLine advice={data} cell={cell} />}</Loaded>
      {cell.regions.length > 0 ? (
        <RegionLosses cell={cell} />
      ) : (
        <Comparison {...props} move={advice.data?.moves[0]} />
      )}
    </>
  );
}

function KernelEfficiency({ kernel, cell }: { kernel: string; cell: Cell }): VNode {
  const report = useReport("matrix", { kernel, platforms: `${cell.source},${cell.destination}` });
  const found = (matrix: Matrix): Cell | undefined =>
    matrix.cells.find(({ source }) => source === cell.source);
  return <Loaded report={report}>{(m) => <EfficiencyMark value={found(m)?.efficiency} />}</Loaded>;
}

function SeveralKernels({ matrix, cell }: PanelProps): VNode {
  const { source, destination } = cell;
  const link = (kernel: string): VNode => (
    <a href={linkTo("matrix", { kernel, source, destination })}>{kernel}</a>
  );
  return (
    <>
      <div class="outcome">
        <EfficiencyMark value={cell.efficiency} />
        <p class="note">The mean of {plural(cell.kernels, "kernel")}.</p>
      </div>
      <Table
        rows={Object.keys(matrix.by_kernel)}
        columns={[
          { heading: "Kernel", cell: link },
          {
            heading: "Efficiency",
            kind: "number",
            cell: (kernel) => <KernelEfficiency kernel={kernel} cell={cell} />,
          },
        ]}
      />
    </>
  );
}

function close(): void {
  document.querySelector<HTMLElement>("td[aria-selected]")?.focus();
  change({ source: undefined, destination: undefined });
}

export function CellPanel(props: PanelProps): VNode {
  const { matrix, selection, group, cell } = props;
  const title = `${cell.source} → ${cell.destination}`;
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // It takes the place of the list whose link may have opened it.
    if (document.activeElement?.matches("body, main")) {
      panel.current?.querySelector("h2")?.focus({ preventScroll: true });
    }
    // Where it lies under the matrix, it might open unseen.
    const top = panel.current?.getBoundingClientRect().top ?? 0;
    if (top > innerHeight - 160) panel.current?.scrollIntoView({ block: "start" });
    const closeOnEscape = (event: KeyboardEvent): void => {
      if (event.key === "Escape" && !(event.target as Element).closest(".bar")) close();
    };
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  }, [title]);
  const closer = (
    <button class="quiet" onClick={close}>
      Close
    </button>
  );
  return (
    <div class="stack" ref={panel}>
      <Card title={title} controls={closer}>
        {group ? <SeveralKernels {...props} /> : <OneKernel {...props} />}
      </Card>
      {!group && cell.status === "measured" && <Samples {...{ matrix, selection, cell }} />}
    </div>
  );
}
