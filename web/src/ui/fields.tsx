import {
  Description,
  FieldError,
  Input,
  Label,
  Switch,
  TextArea,
  TextField,
  type TextFieldProps,
} from "@heroui/react";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, useId } from "react";

interface FieldProps extends Omit<TextFieldProps, "children"> {
  label: string;
  hint?: string;
  input?: ComponentProps<typeof Input>;
  /** Makes it a text area of this height. */
  rows?: number;
}

export function Field({ label, hint, input, rows, ...props }: FieldProps) {
  return (
    <TextField fullWidth {...props}>
      <Label className="after:hidden">{label}</Label>
      {rows ? <TextArea rows={rows} /> : <Input {...input} />}
      {hint && <Description>{hint}</Description>}
      <FieldError />
    </TextField>
  );
}

interface SelectProps<Value> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  label: string;
  hideLabel?: boolean;
  options: readonly (readonly [value: Value, text: string])[];
  value?: NoInfer<Value>;
  onChange?(value: NoInfer<Value>): void;
}

export function SelectField<Value extends string>(props: SelectProps<Value>) {
  const { label, hideLabel, options, onChange, className = "", ...select } = props;
  const id = useId();
  return (
    <div className={`relative flex min-w-0 flex-col gap-1 ${className}`}>
      <label htmlFor={id} className={hideLabel ? "sr-only" : "label"}>
        {label}
      </label>
      <select
        id={id}
        className="native-select"
        onChange={(event) => onChange?.(event.target.value as Value)}
        {...select}
      >
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2.5 bottom-3 size-4 text-muted md:bottom-2.5" />
    </div>
  );
}

interface ToggleProps extends Omit<ComponentProps<typeof Switch>, "children"> {
  label: string;
  hideLabel?: boolean;
}

export function Toggle({ label, hideLabel, ...props }: ToggleProps) {
  return (
    <Switch {...props}>
      <Switch.Content className="relative">
        <Switch.Control>
          <Switch.Thumb />
        </Switch.Control>
        <span className={hideLabel ? "sr-only" : "text-sm font-medium wrap-anywhere"}>{label}</span>
      </Switch.Content>
    </Switch>
  );
}

/** A dictionary of names, as a SelectField's options. */
export const entriesOf = <Key extends string>(names: Record<Key, string>) =>
  Object.entries(names) as [Key, string][];
