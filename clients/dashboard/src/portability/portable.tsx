import type { VNode } from "preact";
import type { Matrix, Portable, PortableChoice } from "../api/types";
import { useReport } from "../api/use_report";
import { seriesColours } from "../colours";
import { type CsvRow, saveFigure } from "../download";
import { byName, efficiencyText, own, plural, settingsText, thresholdText } from "../format";
import { SharedSettings, differing } from "../kernel/bests";
import { Card, Fault, Loaded } from "../parts/card";
import { Select } from "../parts/fields";
import { type Column, EfficiencyMark, SettingsList, Table } from "../parts/table";
import { change, useAddress } from "../address";
import { type Selection, queryOf } from "../selection";
import { Cascade, type Series } from "./cascade";

type Named = PortableChoice & { name: string };

function choicesOf({ by_mean: mean, by_worst_case: worst }: Portable): Named[] {
  if (!mean || !worst) return [];
  if (settingsText(mean.settings) === settingsText(worst.settings)) {
    return [{ ...mean, name: "Best mean and worst case" }];
  }
  return [
    { ...mean, name: "Best mean" },
    { ...worst, name: "Best worst case" },
  ];
}

/** The platforms that an answer holds for, which are not all that were chosen if one has no best. */
function scopeOf({ platforms, without_best: leftOut }: Portable): string {
  return leftOut.length === 0
    ? "every platform"
    : `each of ${plural(platforms.length, "platform")} (not ${leftOut.join(", ")}, with no best)`;
}

function Choices({ portable }: { portable: Portable }): VNode {
  const choices = choicesOf(portable);
  const title = "Most portable settings";
  if (choices.length === 0) {
    return <Card title={title} note="No settings have run correctly on all of these platforms." />;
  }
  const platformColumn = (platform: string): Column<Named> => ({
    heading: platform,
    kind: "number",
    cell: ({ efficiency, unconfirmed }) => (
      <>
        {unconfirmed.includes(platform) && "≈ "}
        <EfficiencyMark value={own(efficiency, platform)} />
      </>
    ),
  });
  const rough = choices.some(({ unconfirmed }) => unconfirmed.length > 0);
  const rows = ({ name, settings, efficiency }: Named): CsvRow[] =>
    Object.entries(efficiency).map(([platform, value]) => ({
      ...{ choice: name, settings: settingsText(settings) },
      ...{ platform, efficiency: value },
    }));
  return (
    <Card
      title={title}
      note={
        `Of the ${plural(portable.candidates, "point")} that ran correctly on ${scopeOf(portable)}.` +
        (rough ? " ≈ marks a figure from the search's few samples, and not from a round." : "")
      }
      csv={() => choices.flatMap(rows)}
    >
      <Table
        rows={choices}
        columns={[
          { heading: "Chosen for", cell: ({ name }) => name },
          { heading: "Mean", kind: "number", cell: ({ mean }) => <b>{efficiencyText(mean)}</b> },
          { heading: "Worst", kind: "number", cell: ({ worst }) => <b>{efficiencyText(worst)}</b> },
          ...[...portable.platforms].sort(byName).map(platformColumn),
        ]}
      />
      {choices.map(({ name, settings }) => (
        <p key={name}>
          <span class="note">{name}: </span>
          <SettingsList settings={settings} />
        </p>
      ))}
    </Card>
  );
}

/** The address's, unless it is no share. */
function useThreshold(): { threshold?: string; fault: string } {
  const asked = useAddress().options.get("threshold") ?? undefined;
  return asked === undefined || (Number(asked) > 0 && Number(asked) <= 1)
    ? { threshold: asked && String(Number(asked)), fault: "" }
    : { fault: `The address asks for a Threshold of ${asked}, which is not a share up to 1.` };
}

function Cover({ portable }: { portable: Portable }): VNode {
  const asked = useThreshold();
  const { cover, threshold } = portable;
  const only = differing(cover.map(({ settings }) => settings));
  const users = ({ efficiency }: (typeof cover)[0]): VNode[] =>
    Object.entries(efficiency).map(([platform, value]) => (
      <div class="user" key={platform}>
        <EfficiencyMark value={value} threshold={threshold} /> {platform}
      </div>
    ));
  return (
    <Card
      title="Fewest variants to ship"
      note={
        `With ${plural(cover.length, "variant")}, ${scopeOf(portable)} reaches ${thresholdText(threshold)}.` +
        (portable.cover_is_minimal ? "" : " Fewer might do.")
      }
      controls={
        <Select
          label="Threshold"
          value={asked.threshold ?? String(threshold)}
          choices={["0.5", "0.7", "0.8", "0.9", "0.95", "0.99"]}
          onChange={(value) => change({ threshold: value }, true)}
        />
      }
    >
      <Fault text={asked.fault} />
      <Table
        rows={cover}
        columns={[
          { heading: "Platforms", cell: users },
          {
            heading: only ? "Settings, where they differ" : "Settings",
            kind: "prose",
            cell: ({ settings }) => <SettingsList settings={settings} only={only} />,
          },
        ]}
      />
      <SharedSettings settings={cover[0]?.settings} differ={only} />
    </Card>
  );
}

function seriesOf(matrix: Matrix, portable: Portable): Series[] {
  const sources = [...matrix.platforms].sort(byName);
  const colour = seriesColours(sources);
  const tuned = sources.map((source) => ({
    name: `tuned on ${source}`,
    colour: colour(source),
    efficiency: Object.fromEntries([
      [source, 1] as const,
      ...matrix.cells
        .filter((cell) => cell.source === source && cell.status !== "missing")
        .map((cell) => [cell.destination, cell.efficiency] as const),
    ]),
  }));
  const best = choicesOf(portable).slice(0, 1);
  return [
    ...best.map(({ efficiency }) => ({
      name: "most portable",
      colour: "currentColor",
      efficiency,
      isBold: true,
    })),
    ...tuned,
  ];
}

export function PortableSettings({ selection }: { selection: Selection }): VNode {
  const { threshold } = useThreshold();
  const matrix = useReport("matrix", queryOf(selection));
  const several = (matrix.data?.platforms.length ?? 0) > 1;
  const report = useReport("portable", several ? { ...queryOf(selection), threshold } : null, {
    keeps: true,
  });
  const body = (cells: Matrix, portable: Portable): VNode => (
    <>
      <Choices portable={portable} />
      <div class="columns">
        <Cascade
          title="Cascade of settings"
          note="How each platform's best holds up as more platforms must run it."
          series={seriesOf(cells, portable)}
          onSaveSvg={() => saveFigure("portable", queryOf(selection))}
        />
        <Cover portable={portable} />
      </div>
    </>
  );
  return (
    <Loaded report={matrix}>
      {(cells) =>
        several ? (
          <Loaded report={report}>{(portable) => body(cells, portable)}</Loaded>
        ) : (
          <Card title="Most portable settings" note="This needs a best on two platforms or more." />
        )
      }
    </Loaded>
  );
}
