<script lang="ts">
	import { api, ok } from '$lib/api/client';
	import { isUnhealthy, liveSources } from '$lib/api/queries';
	import { capitalised, count, sentence } from '$lib/format';
	import { link } from '$lib/links';
	import Action from '$lib/ui/Action.svelte';
	import Badge from '$lib/ui/Badge.svelte';
	import Copy from '$lib/ui/Copy.svelte';
	import Dialog from '$lib/ui/Dialog.svelte';
	import Empty from '$lib/ui/Empty.svelte';
	import List from '$lib/ui/List.svelte';
	import Page from '$lib/ui/Page.svelte';
	import Rotate from '$lib/ui/Rotate.svelte';
	import Time from '$lib/ui/Time.svelte';
	import Activity from './Activity.svelte';
	import Add from './Add.svelte';
	import Builder from './Builder.svelte';
	import Credential from './Credential.svelte';
	import { kinds } from './kinds';
	import { callsUrl, change, labels, recipeOf, type Recipe, type Source } from './settings';

	const sources = liveSources();
	// Only a deployment's settings make one, so it is not among the kinds that can be added.
	const subscription = { title: 'AWS subscription', secretName: '' };

	async function reconnect(source: Source) {
		return `The server answers, and offers ${count((await change(source)).health?.eventTypes ?? 0, 'event type')}.`;
	}

	/** Whether the latest delivery was refused. */
	const isRefusing = ({ refusals, lastEvent }: Source) =>
		!!refusals?.[0] && (!lastEvent || Date.parse(refusals[0].lastAt) > Date.parse(lastEvent.receivedAt));

	// All rows share it, so each fills it as it opens.
	let recipe = $state<Recipe>({});
</script>

<Page title="Sources" about="The webhooks, polled services and MCP servers that events come from.">
	{#snippet actions()}<Add />{/snippet}
	<div class="card">
		<List list={sources} columns={['Source', 'Kind', 'Health', 'Actions']} key={(source) => source.name}>
			{#snippet row(source)}
				{const { name, health, url, queue, repositories } = $derived(source)}
				{const kind = $derived(source.kind === 'aws' ? subscription : kinds[source.kind])}
				{const hasHook = $derived(!!url && !callsUrl(source.kind))}
				<td class="wide">
					<a class="name clip" href={link('/events', { source: name })}>{name}</a>
					<div class="address">
						<span class="fine clip">{url ?? queue ?? source.command?.join(' ') ?? repositories?.join(', ') ?? 'Part of this program'}</span>
						{#if url}<Copy text={url} what="the address of {name}" />{/if}
					</div>
					{#if url && repositories}<p class="fine clip">Also polls {repositories.join(', ')}.</p>{/if}
					{#if hasHook || queue}<Activity {source} />{/if}
					{#if source.overlapUntil}<p class="fine">Earlier secrets end <Time at={source.overlapUntil} />.</p>{/if}
					{#if health?.lastError}
						<p class="fine bad-text">
							{sentence(health.lastError)}
							{isUnhealthy(source) && source.kind === 'mcp' ? 'Mend the server or its token, and then test it.' : ''}
						</p>
					{/if}
				</td>
				<td><span class="clip">{kind.title}</span></td>
				<td>
					{#if health}
						<Badge status={health.status} />
						{#if !queue}<a class="fine clip" href={link('/subscriptions')}>{count(health.subscriptions, 'subscription')}</a>{/if}
					{:else}
						<Badge status={isRefusing(source) ? 'failing' : 'listening'} />
					{/if}
				</td>
				<td>
					{#if !source.hosted && !queue}
						<div class="row end">
							{#if source.kind === 'webhook'}
								<Dialog
									label="Edit"
									look="small"
									title="Edit {name}"
									verb="Save"
									{labels}
									onopen={() => (recipe = recipeOf(source))}
									submit={async () => void (await change(source, recipeOf(recipe)))}
								>
									<Builder bind:recipe {name} />
								</Dialog>
							{:else if source.kind === 'mcp'}
								<Action label="Test" look="small" run={() => reconnect(source)} />
							{/if}
							{#if kind.secretName}
								<Credential
									label="Set secret"
									title="Give {name} the {kind.secretName} from {kind.title}"
									field={capitalised(kind.secretName)}
									overlaps
									put={(secret, leaked) => change(source, { secret, overlapMs: leaked ? 0 : undefined })}
								/>
							{:else if hasHook && source.kind !== 'sns'}
								<Rotate {name} put={(settings) => change(source, settings)} />
							{/if}
							{#if repositories || (url && !hasHook)}
								<Credential
									label={hasHook ? 'Replace token' : 'Rotate'}
									title="Replace the token of {name}"
									field="New bearer token"
									put={(token) => change(source, { token })}
								/>
							{/if}
							<Dialog
								label="Delete"
								look="small danger"
								title="Delete {name}?"
								submit={() => ok(api.DELETE('/v1/sources/{name}', { params: { path: { name } } }))}
							>
								<p>No more events come from it. Those that it has sent stay in the log.</p>
							</Dialog>
						</div>
					{/if}
				</td>
			{/snippet}
			{#snippet empty()}
				<Empty title="No sources yet" command="rouse source put github --kind github">
					Your own code needs none: it posts events with a token. For GitHub, another webhook sender or an MCP server, add one:
				</Empty>
			{/snippet}
		</List>
	</div>
</Page>

<style>
	.address {
		display: flex;
		align-items: center;
	}
</style>
