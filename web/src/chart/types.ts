import {
  Bubbles,
  ChartArea,
  ChartBar,
  ChartColumn,
  ChartLine,
  ChartNoAxesColumn,
  ChartPie,
  ChartScatter,
  Donut,
  Funnel,
  Grid3x3,
  Hash,
  type LucideIcon,
  Table2,
  TableProperties,
  TrendingUp,
} from "lucide-react";
import type { ChartType, SpecFragment } from "@/gql/graphql";
import type { Language } from "@/i18n";

interface Traits {
  icon: LucideIcon;
  name: Record<Language, string>;
  /** The settings that the design panel hides. */
  ignores: (keyof SpecFragment)[];
  /** A new chart starts with a text column along x, rather than dates. */
  prefersCategories?: boolean;
}

/** What sets each chart type apart, in the order in which the picker offers them. */
export const CHART_TYPES: Record<ChartType, Traits> = {
  BAR: { icon: ChartColumn, name: { en: "Bar", cs: "Sloupcový" }, ignores: [] },
  HORIZONTAL_BAR: {
    icon: ChartBar,
    name: { en: "Horizontal bar", cs: "Pruhový" },
    ignores: [],
    prefersCategories: true,
  },
  LINE: { icon: ChartLine, name: { en: "Line", cs: "Spojnicový" }, ignores: ["stacking"] },
  AREA: { icon: ChartArea, name: { en: "Area", cs: "Plošný" }, ignores: [] },
  SCATTER: { icon: ChartScatter, name: { en: "Scatter", cs: "Bodový" }, ignores: ["stacking"] },
  PIE: {
    icon: ChartPie,
    name: { en: "Pie", cs: "Výsečový" },
    ignores: ["series", "stacking"],
    prefersCategories: true,
  },
  DOUGHNUT: {
    icon: Donut,
    name: { en: "Doughnut", cs: "Prstencový" },
    ignores: ["series", "stacking"],
    prefersCategories: true,
  },
  HEATMAP: { icon: Grid3x3, name: { en: "Heatmap", cs: "Teplotní mapa" }, ignores: ["stacking"] },
  KPI: {
    icon: Hash,
    name: { en: "Number", cs: "Číslo" },
    ignores: ["x", "series", "sort", "stacking", "resultFilters"],
  },
  TABLE: { icon: Table2, name: { en: "Table", cs: "Tabulka" }, ignores: ["stacking"] },
  PIVOT: {
    icon: TableProperties,
    name: { en: "Pivot", cs: "Kontingenční tabulka" },
    ignores: ["stacking"],
    prefersCategories: true,
  },
  TREND: {
    icon: TrendingUp,
    name: { en: "Trend", cs: "Trend" },
    ignores: ["series", "xPart", "limit", "sort", "stacking", "resultFilters"],
  },
  HISTOGRAM: {
    icon: ChartNoAxesColumn,
    name: { en: "Histogram", cs: "Histogram" },
    ignores: ["timeGrain", "limit", "sort"],
  },
  FUNNEL: {
    icon: Funnel,
    name: { en: "Funnel", cs: "Trychtýř" },
    ignores: ["series", "stacking"],
    prefersCategories: true,
  },
  BUBBLE: {
    icon: Bubbles,
    name: { en: "Bubble", cs: "Bublinový" },
    ignores: ["stacking"],
    prefersCategories: true,
  },
};
