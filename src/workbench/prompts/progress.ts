import * as vscode from 'vscode';
import { withoutLinks } from './plainText';

/** `fraction` runs from 0 to 1. */
export type Report = (message: string, fraction?: number) => void;

/** How long work may take before its notification appears, so that quick work does not flash one. */
const patienceMs = 400;

/** Runs work behind a notification with a Cancel button, which aborts the signal. */
export async function withCancellableProgress<T>(
  title: string,
  work: (signal: AbortSignal, report: Report) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  let latest: Parameters<Report> = [''];
  let show: Report = () => undefined;
  const result = work(controller.signal, (...update) => show(...(latest = update)));

  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => controller.abort());
      let shown = 0;
      show = (message, fraction) => {
        const increment = fraction === undefined ? undefined : (fraction - shown) * 100;
        shown = fraction ?? shown;
        progress.report({ message: withoutLinks(message), increment });
      };
      show(...latest);
      return result.catch(() => undefined);
    });
  }, patienceMs);
  return result.finally(() => clearTimeout(timer));
}
