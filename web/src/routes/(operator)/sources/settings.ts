import { api, ok, type Schemas } from '$lib/api/client';

export type Source = Schemas['Source'];
export type Settings = Schemas['SourceSettings'];
export type Mapping = Schemas['SourceMapping'];
/** The settings of the kind "webhook". */
export type Recipe = Mapping & Pick<Settings, 'auth' | 'authHeader' | 'prefix' | 'hash' | 'encoding' | 'username'>;

/** The forms' label for each of the API's fields. */
export const labels = {
	url: 'URL',
	token: 'Bearer token',
	topicArn: 'Topic ARN',
	authHeader: 'Header',
	split: 'Split by',
	eventName: 'Event name',
	eventId: 'Event ID',
	timestamp: 'Time',
	intervalMs: 'Seconds between polls',
};

/** Whether Rouse calls the source's url. Otherwise that is where its sender posts. */
export const callsUrl = (kind: string) => kind === 'mcp' || kind === 'http';

export const mappingOf = ({ split, eventName, eventId, timestamp }: Mapping): Mapping => ({ split, eventName, eventId, timestamp });

/** Leaves out what belongs to another way of authentication, which a form may still hold. */
export function recipeOf(from: Recipe): Recipe {
	const { auth, authHeader, prefix, hash, encoding, username } = from;
	const way = { hmac: { authHeader, prefix, hash, encoding }, bearer: { authHeader, prefix }, basic: { username } };
	return { ...mappingOf(from), auth, ...(auth && way[auth]) };
}

export const put = (name: string, body: Settings) => ok(api.PUT('/v1/sources/{name}', { params: { path: { name } }, body }));

/** A PUT replaces the settings, so a change of one repeats the others. Rouse keeps the secrets that are left out, and the hidden query of a url. */
export function change(source: Source, changes: Partial<Settings> = {}) {
	const { name, kind, url, command, delivery, clampTimestamps, repositories, events, apiUrl, intervalMs, topicArn } = source;
	if (kind === 'aws') throw new Error("A subscription is changed in the deployment's settings.");
	const kept = {
		kind,
		command,
		delivery,
		clampTimestamps,
		repositories,
		events,
		apiUrl,
		intervalMs,
		topicArn,
		...(callsUrl(kind) && { url }),
	};
	return put(name, { ...kept, ...('auth' in changes ? {} : recipeOf(source)), ...changes });
}
