import type { VNode } from "preact";
import { change } from "../address";
import type { SummaryReport } from "../api/types";
import { countText, sum, valueText } from "../format";
import { type Level, type Limit, allows, limitOptions, limitText, useLimits } from "../limits";
import { Card } from "../parts/card";
import { type Choice, Select } from "../parts/fields";

/** A parameter with more values gets lists in place of a button for each. */
const mostButtons = 8;

interface ParameterProps {
  name: string;
  levels: Level[];
  limit: Limit | undefined;
}

function Buttons({ name, levels, limit }: ParameterProps): VNode {
  const chosen = limit ? levels.filter((level) => allows(limit, level)) : [];
  const toggle = (level: Level): void =>
    change(
      limitOptions(name, {
        values: levels.filter((one) => chosen.includes(one) !== (one === level)),
      }),
    );
  return (
    <div class="field" role="group" aria-label={name}>
      <span aria-hidden="true">{name}</span>
      <div class="toggles">
        {levels.map((level, position) => (
          <button
            key={position}
            aria-pressed={chosen.includes(level)}
            onClick={() => toggle(level)}
          >
            {level === "" ? '""' : valueText(level)}
          </button>
        ))}
      </div>
    </div>
  );
}

function Lists({ name, levels, limit }: ParameterProps): VNode {
  const { values = [], low, high } = limit ?? {};
  const choices = (any: string): Choice[] => [
    ["", any],
    ...levels.map((level): Choice => [JSON.stringify(level), valueText(level)]),
  ];
  const read = (text: string): Level[] => (text ? [JSON.parse(text) as Level] : []);
  const bound = (label: string, end: "low" | "high", value: number | undefined): VNode => (
    <Select
      label={`${name} ${label}`}
      value={value?.toString() ?? ""}
      choices={choices("Any")}
      onChange={(text) => change(limitOptions(name, { low, high, [end]: read(text)[0] }))}
    />
  );
  return (
    <div class="lists">
      <Select
        label={name}
        value={values.map((level) => JSON.stringify(level)).join(" or ")}
        choices={choices("Any")}
        onChange={(text) => change(limitOptions(name, { values: read(text) }))}
      />
      {levels.every((level) => typeof level === "number") && (
        <>
          {bound("from", "low", low)}
          {bound("up to", "high", high)}
        </>
      )}
    </div>
  );
}

/** With no summary it still shows the limits, so that one which the server refuses can be removed. */
export function LimitBar({ summary }: { summary: SummaryReport | undefined }): VNode | null {
  const limits = useLimits();
  const varied = Object.entries(summary?.values ?? {}).filter(([, levels]) => levels.length > 1);
  if (varied.length === 0 && limits.size === 0) return null;
  const count = (key: "points" | "all_points"): string =>
    countText(sum(summary?.platforms.map((platform) => platform[key]) ?? []));
  const clear = (): void =>
    change(
      Object.fromEntries([...limits.keys()].flatMap((name) => Object.entries(limitOptions(name)))),
    );
  const described = [...limits].map(([name, limit]) => limitText(name, limit)).join(", ");
  return (
    <Card
      title="Limits"
      note={
        limits.size > 0
          ? `${summary ? `${count("points")} of ${count("all_points")} points have` : "Points with"} ${described}.`
          : "Choose values here, or click one anywhere, to see only the points that have them."
      }
      controls={
        <button class="quiet" aria-disabled={limits.size === 0} onClick={clear}>
          Remove all
        </button>
      }
    >
      <div class="bar">
        {varied.map(([name, levels]) => {
          const Control = levels.length > mostButtons ? Lists : Buttons;
          return <Control key={name} {...{ name, levels }} limit={limits.get(name)} />;
        })}
      </div>
    </Card>
  );
}
