import { formatBytes, formatCount } from '../../base/text';
import { formatDuration, formatTime, type Zone } from '../../base/time';
import type { Format, Plain } from './cells';

export const dash = '—';

export function isNumeric(format: Format | undefined): boolean {
  return ['count', 'decimal', 'bytes', 'rate', 'percent', 'duration'].includes(format ?? 'text');
}

export function isTime(format: Format | undefined): boolean {
  return format === 'time' || format === 'instant';
}

export function cellText(value: Plain, format: Format | undefined, zone: Zone): string {
  if (value === null) return dash;
  if (typeof value === 'string') return value;
  switch (format) {
    case 'count':
      return formatCount(value);
    case 'decimal':
      if (value > 0 && value < 0.005) return '< 0.01';
      return value.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 });
    case 'bytes':
      return formatBytes(value);
    case 'rate':
      return `${value >= 100 || value === 0 ? formatCount(Math.round(value)) : value.toFixed(1)}/s`;
    case 'percent':
      return `${value >= 10 || value === 0 ? Math.round(value) : value.toFixed(1)}%`;
    case 'duration':
      return formatDuration(value);
    case 'time':
    case 'instant':
      return formatTime(value, zone, { milliseconds: format === 'instant' });
    default:
      return String(value);
  }
}
