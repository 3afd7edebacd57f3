// Generated from /openapi.json by "make console-types". Do not edit.

export interface paths {
    "/": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say what this service is */
        get: operations["getHome"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/discard": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take any request, and do nothing */
        post: operations["discard"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/{scope}/mcp/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take an MCP server's signed delivery */
        post: operations["postFeedHook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/{scope}/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a source's signed delivery */
        post: operations["postHook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get metrics in the Prometheus format */
        get: operations["getMetrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get this document */
        get: operations["getOpenAPI"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/plan.schema.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the JSON Schema of a plan */
        get: operations["getPlanSchema"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check that the store can be read */
        get: operations["getReadiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/activity": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count recent events and wakes, step by step */
        get: operations["getActivity"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the time, the open tasks and the latest events */
        get: operations["agendaContext"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/calendars": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the imported calendars */
        get: operations["agendaListCalendars"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/calendars/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Import a calendar */
        post: operations["agendaImportCalendar"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/calendars/preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** List a calendar's occurrences, and store nothing */
        post: operations["agendaPreviewCalendar"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/calendars/prune": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel what has gone from a calendar */
        post: operations["agendaPruneCalendar"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/calendars/remove": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Remove a calendar, and cancel its open tasks */
        post: operations["agendaRemoveCalendar"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/log": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the log */
        get: operations["agendaLog"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/pending": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List held actions */
        get: operations["agendaListPending"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/pending/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Confirm a held action */
        post: operations["agendaConfirmAction"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/pending/reject": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Reject a held action */
        post: operations["agendaRejectAction"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/plan": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a day or a week, as of any instant */
        get: operations["agendaPlan"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/recurrences": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the series that have not ended */
        get: operations["agendaListRecurrences"];
        put?: never;
        /** Create a series */
        post: operations["agendaCreateRecurrence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/recurrences/{id}/end": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End a series */
        post: operations["agendaEndRecurrence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/recurrences/{id}/update": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Change a series */
        post: operations["agendaUpdateRecurrence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/state": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the tasks as of any instant */
        get: operations["agendaState"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/tasks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create a task */
        post: operations["agendaCreateTask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/tasks/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Drop or cancel a task */
        post: operations["agendaCancelTask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/tasks/{id}/carry-forward": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Carry a task to a later day */
        post: operations["agendaCarryForwardTask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/tasks/{id}/complete": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Complete a task */
        post: operations["agendaCompleteTask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/tasks/{id}/reschedule": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give a task a new window */
        post: operations["agendaRescheduleTask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/tasks/{id}/start": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Note that work on a task has begun */
        post: operations["agendaStartTask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agenda/timezone": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set the zone in which the owner's day begins */
        put: operations["agendaSetTimezone"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the changes that agents have asked for, newest first */
        get: operations["listApprovals"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a change that an agent has asked for */
        get: operations["getApproval"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve a change, and make it */
        post: operations["approveChange"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}/deny": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Deny a change */
        post: operations["denyChange"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the audit log */
        get: operations["listAudit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/head": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the audit log's last hash, to keep elsewhere */
        get: operations["getAuditHead"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/verify": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check the next stretch of the audit log's chain */
        get: operations["verifyAudit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/contracts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the contracts of derived events */
        get: operations["listContracts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/event-sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List what a trigger can wait for, with schemas or the fields seen recently */
        get: operations["listEventSources"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/event-types": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the declared event types */
        get: operations["listEventTypes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/event-types/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a declared event type */
        get: operations["getEventType"];
        /** Declare an event type to which agents can subscribe, or replace one */
        put: operations["putEventType"];
        post?: never;
        /** Delete an event type, and end its subscriptions */
        delete: operations["deleteEventType"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the event log */
        get: operations["listEvents"];
        put?: never;
        /** Post one event or an array of them */
        post: operations["postEvents"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/events/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a logged event */
        get: operations["getEvent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/login": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say how to sign in */
        get: operations["getLogin"];
        put?: never;
        /** Trade a ticket for a session */
        post: operations["redeemTicket"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/logout": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End the session that calls */
        post: operations["endSession"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/parked": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List messages that were set aside (operator only) */
        get: operations["listParked"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/parked/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Discard a parked message (operator only) */
        delete: operations["discardParked"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/parked/{id}/replay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Put a parked message back in the lane (operator only) */
        post: operations["replayParked"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/probes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send a harmless job along each background path */
        post: operations["startProbe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/probes/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show which of a probe's jobs have run */
        get: operations["getProbe"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/quota": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show the scope's quota */
        get: operations["getQuota"];
        /** Set the scope's quota (operator only) */
        put: operations["putQuota"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runtimes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List runtimes */
        get: operations["listRuntimes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runtimes/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a runtime */
        get: operations["getRuntime"];
        /** Say where a runtime's wakes go, or rotate its secret */
        put: operations["putRuntime"];
        post?: never;
        /** Take a runtime's address away */
        delete: operations["deleteRuntime"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runtimes/{name}/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Post a signed message that is no wake to a runtime's URL */
        post: operations["testRuntime"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/scopes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List scopes (operator only) */
        get: operations["listScopes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/source-previews": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Show the events that a sample delivery would give */
        post: operations["previewSource"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List sources */
        get: operations["listSources"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a source */
        get: operations["getSource"];
        /** Add a source, or change one */
        put: operations["putSource"];
        post?: never;
        /** Delete a source */
        delete: operations["deleteSource"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{name}/subscriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List what Rouse has subscribed to at an MCP server */
        get: operations["listSourceSubscriptions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show who is calling, and what is waiting */
        get: operations["getStatus"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the subscriptions to Rouse's events */
        get: operations["listSubscriptions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a subscription */
        get: operations["getSubscription"];
        put?: never;
        post?: never;
        /** End a subscription for good */
        delete: operations["deleteSubscription"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tickets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make a ticket with which one browser signs in as this token */
        post: operations["createTicket"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List tokens (operator only) */
        get: operations["listTokens"];
        put?: never;
        /** Make a tenant's token (operator only) */
        post: operations["createToken"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tokens/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a token (operator only) */
        delete: operations["revokeToken"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List triggers */
        get: operations["listTriggers"];
        put?: never;
        /** Create a trigger */
        post: operations["createTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/apply": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create or update a trigger, so that it matches a plan */
        post: operations["applyTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/backtest": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run a plan over the event log, waking nobody */
        post: operations["backtestPlan"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/complete": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Say what may stand at a place in an unfinished plan */
        post: operations["completePlan"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/plan": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Check a plan, and restate it in a sentence */
        post: operations["planTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/simulate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run a plan or a trigger over the given events */
        post: operations["simulateTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a trigger, and what it is waiting for */
        get: operations["getTrigger"];
        /** Give a trigger a new version */
        put: operations["updateTrigger"];
        post?: never;
        /** Delete a trigger */
        delete: operations["deleteTrigger"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/backtest": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run a trigger over the event log, waking nobody */
        post: operations["backtestTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/firings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a trigger's firings, newest first */
        get: operations["listFirings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/partitions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the partitions in which a match is under way */
        get: operations["listPartitions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Pause a trigger, and discard its partial matches */
        post: operations["pauseTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Resume a trigger */
        post: operations["resumeTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the definitions that a trigger has had */
        get: operations["listVersions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{id}/wait": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Wait for a trigger's first wake, and get its envelope */
        get: operations["waitForTrigger"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/waiting": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show the active triggers that are likeliest to fire next */
        get: operations["listWaiting"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List wakes, newest first */
        get: operations["listWakes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/claim": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Lease the next wake of a runtime that has no address */
        post: operations["claimWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/discard": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give up wakes that a budget holds */
        post: operations["discardHeldWakes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/follow": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the wakes after a cursor, or after "latest", oldest first */
        get: operations["followWakes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/redeliver": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Queue dead letters again */
        post: operations["redeliverWakes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/release": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Queue wakes that a budget holds */
        post: operations["releaseHeldWakes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Try failing wakes again now */
        post: operations["retryWakes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a wake's activation envelope */
        get: operations["getWake"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}/ack": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Mark a claimed wake delivered */
        post: operations["ackWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List all the events of a wake's match */
        get: operations["listWakeEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}/fail": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Record a failed attempt at a claimed wake */
        post: operations["failWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}/redeliver": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Queue a wake again, under the same ID */
        post: operations["redeliverWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}/release": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give a claimed wake back untried */
        post: operations["releaseWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/wakes/{id}/renew": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Extend a lease */
        post: operations["renewWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List active customers with their last successes (operator only) */
        get: operations["earthquakesListCustomers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/alerts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List pattern alerts, newest first */
        get: operations["earthquakesListAlerts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/config": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a customer's config */
        get: operations["earthquakesGetConfig"];
        /** Save a config, and set up its triggers */
        put: operations["earthquakesPutConfig"];
        post?: never;
        /** Remove a customer's triggers, and keep the reports */
        delete: operations["earthquakesDeactivate"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/conversation": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the messages since the last report */
        get: operations["earthquakesGetConversation"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/dead-letters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the wakes that the agent could not handle */
        get: operations["earthquakesListDeadLetters"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/dead-letters/{wakeId}/redeliver": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give the agent a wake again */
        post: operations["earthquakesRedeliver"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/earthquakes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the quakes since the last report */
        get: operations["earthquakesListEarthquakes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/model-limit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set a customer's daily model calls (operator only) */
        put: operations["earthquakesPutModelLimit"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/reports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List reports, newest first */
        get: operations["earthquakesListReports"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/reports/{reportId}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a report */
        get: operations["earthquakesGetReport"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{customerId}/subscriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a customer's subscriptions and last successes */
        get: operations["earthquakesGetSubscriptions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/earthquakes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say who is calling, what writes, and how the feed is doing */
        get: operations["earthquakesGetOverview"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/trigger-briefing/{customerId}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask for a briefing now */
        post: operations["earthquakesTriggerBriefing"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export interface webhooks {
    wake: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Receive a wake, signed as in Standard Webhooks */
        post: operations["receiveWake"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export interface components {
    schemas: {
        ActivityReport: {
            /**
             * Format: date-time
             * @description Set if there was too much to read: the counts up to this time are too low.
             */
            countedAfter?: string;
            /** @description Oldest first. The last is still under way. */
            steps: components["schemas"]["ActivityStep"][] | null;
        };
        ActivityStep: {
            /**
             * Format: date-time
             * @description When it begins.
             */
            at: string;
            /**
             * Format: int64
             * @description The longest time from one of those being due to its first attempt.
             */
            delayMs: number;
            /** Format: int64 */
            events: number;
            /**
             * Format: int64
             * @description The caller's, by when they were due.
             */
            wakes: number;
        };
        AgendaAgentStatus: {
            /** Format: int64 */
            consecutive_errors?: number | null;
            /**
             * Format: int64
             * @description The last seq that it has dealt with.
             */
            cursor?: number | null;
            enabled: boolean;
            /** Format: date-time */
            last_decision_at?: string | null;
            last_error?: string | null;
            provider?: string;
        };
        AgendaCalendar: {
            /**
             * Format: int64
             * @description Its single events and to-dos that are open.
             */
            events: number;
            /**
             * Format: int64
             * @description Those events, and the open occurrences of its series.
             */
            open_tasks: number;
            /** @description It changes when the calendar does. Pass it as if_revision. */
            revision: string;
            /** Format: int64 */
            series: number;
            source: string;
        };
        AgendaCalendarList: {
            calendars: components["schemas"]["AgendaCalendar"][];
        };
        AgendaCancelling: {
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
            /** @description drop if it is given up, or cancel if it no longer applies. */
            mode: string;
            /** @description Why, for the log. */
            reason: string;
        };
        AgendaConflict: {
            a: components["schemas"]["AgendaMention"];
            b: components["schemas"]["AgendaMention"];
        };
        AgendaContext: {
            agent: components["schemas"]["AgendaAgentStatus"];
            conflicts: components["schemas"]["AgendaConflict"][];
            conflicts_truncated: boolean;
            /**
             * Format: int64
             * @description Pass it as since_seq to get what has happened since.
             */
            cursor: number;
            day_boundary_timezone: string;
            /** @description Entries of the log, oldest first. */
            events: components["schemas"]["AgendaEvent"][];
            events_truncated: boolean;
            /** @description The 50 last closed, newest first. */
            finished_tasks?: components["schemas"]["AgendaTask"][];
            is_scheduler_process: boolean;
            /** Format: date-time */
            now: string;
            pending_actions: components["schemas"]["AgendaPending"][];
            /**
             * Format: int64
             * @description Entries of the log that could not be applied.
             */
            quarantined_events: number;
            recurrences: components["schemas"]["AgendaSeries"][];
            scheduler: components["schemas"]["AgendaScheduler"];
            /** @description Open tasks, those nearest to now first. */
            tasks: components["schemas"]["AgendaTask"][];
            /** Format: int64 */
            tasks_total: number;
            tasks_truncated: boolean;
            warnings: string[];
        };
        AgendaCreateArgs: {
            /** @description When it is due, with a UTC offset. Missing that is a hard miss. */
            deadline?: string;
            /** @description The ids of up to 20 tasks that should be finished first. */
            depends_on?: string[] | null;
            /**
             * Format: int64
             * @description How long the work should take: 1 to 10080.
             */
            estimated_minutes?: number | null;
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
            /** @description When its window ends, with a UTC offset. Missing that is a soft miss. */
            scheduled_end?: string;
            /** @description When its window opens, with a UTC offset, like 2026-09-12T14:00:00+05:30. */
            scheduled_start?: string;
            /** @description The IANA zone in which to show the task, like Asia/Kolkata. */
            timezone: string;
            /** @description What is to be done, in 1 to 500 characters. */
            title: string;
        };
        AgendaCreateSeriesArgs: {
            /** @description Each occurrence runs from midnight to midnight, and never conflicts. */
            all_day?: boolean | null;
            /**
             * Format: int64
             * @description The number of occurrences.
             */
            count?: number | null;
            /**
             * Format: int64
             * @description The length of each window, in elapsed minutes.
             */
            duration_minutes?: number | null;
            /** @description Local dates or date-times to leave out. */
            exdates?: string[] | null;
            /** @description The local date that anchors the series, as YYYY-MM-DD. The default is today. */
            first_date?: string | null;
            /** @description daily, weekly, monthly or yearly. Give this or rrule. */
            frequency?: string | null;
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
            /**
             * Format: int64
             * @description 2 for every second day, week, month or year. The default is 1.
             */
            interval?: number | null;
            /** @description Days of the month. One that a month lacks is skipped. The default is that of first_date. */
            month_days?: number[] | null;
            /** @description Local dates or date-times to add. */
            rdates?: string[] | null;
            /** @description An RFC 5545 rule, like FREQ=MONTHLY;BYDAY=-1FR, in place of frequency and its companions. */
            rrule?: string | null;
            /** @description The local time as HH:MM. It is required unless all_day is true. */
            start_time?: string | null;
            /** @description The IANA zone on whose clocks the series repeats. */
            timezone: string;
            /** @description What is to be done each time, in 1 to 500 characters. */
            title: string;
            /** @description The last local date, inclusive. Give this or count. */
            until?: string | null;
            /** @description Any of MO, TU, WE, TH, FR, SA and SU. The default is that of first_date. */
            weekdays?: string[] | null;
        };
        AgendaEnding: {
            /** @description Also cancel the future occurrences that nobody has moved or started. */
            cancel_upcoming?: boolean;
        };
        AgendaEvent: {
            detail: unknown;
            event_type: string;
            /** Format: date-time */
            occurred_at: string;
            /** Format: date-time */
            recorded_at: string;
            /** Format: int64 */
            seq: number;
            task_id: string | null;
        };
        AgendaHeldKey: {
            /** @description The key of an action that list_pending_actions shows. */
            idempotency_key: string;
        };
        AgendaImport: {
            /** Format: int64 */
            cancelled: number;
            /** Format: int64 */
            created: number;
            events: components["schemas"]["AgendaImportedEvent"][];
            /** @description What the calendar has here and the file lacks. It stays until prune_calendar cancels it. */
            missing: components["schemas"]["AgendaMissing"][];
            /**
             * Format: int64
             * @description The past occurrences of imported series that have no task.
             */
            occurrences_skipped: number;
            /** Format: int64 */
            rejected: number;
            /** @description For a dry run, the calendar's revision. Pass it as if_revision. */
            revision?: string;
            /** Format: int64 */
            skipped: number;
            skipped_events: components["schemas"]["CalendarSkipped"][];
            /** @description The calendar's name. It is that of an existing calendar if the file is a copy of that one. */
            source: string;
            /** Format: int64 */
            unchanged: number;
            /** Format: int64 */
            updated: number;
            warnings: string[];
        };
        AgendaImportArgs: {
            /** @description Say what the import would do, and change nothing. */
            dry_run?: boolean;
            /** @description The text of an iCalendar file, of up to 1,000,000 characters. Nothing is fetched. */
            ics: string;
            /** @description Also import the events and occurrences that ended over 24 hours ago. */
            include_past?: boolean;
            /** @description A name for the calendar, by which a later import finds these events. The default is calendar. */
            source?: string | null;
            /** @description The IANA zone of dates, and of times that have none. The default is the user's. */
            timezone?: string;
        };
        AgendaImportedEvent: {
            /** @description The other calendar that has this event already, where it stays. */
            calendar?: string;
            detail?: string;
            /** @description The part of the event that has no task, and why. */
            left_out?: string;
            /** Format: int64 */
            occurrences_skipped?: number;
            /** @enum {string} */
            result: "created" | "updated" | "cancelled" | "unchanged" | "rejected" | "skipped";
            title: string;
            uid: string;
        };
        AgendaKeyed: {
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
        };
        AgendaLogItem: {
            event_type: string;
            id: string;
            /**
             * Format: date-time
             * @description When the thing was true: for a boundary, the boundary itself.
             */
            occurred_at: string;
            payload: unknown;
            /**
             * Format: date-time
             * @description When the entry was written.
             */
            recorded_at: string;
            /** Format: int64 */
            schema_version: number;
            /** Format: int64 */
            seq: number;
            task_id: string | null;
            /** @description The task's title now. */
            title?: string;
        };
        AgendaLogPage: {
            /**
             * Format: int64
             * @description Pass it as since_seq to go on.
             */
            cursor: number;
            items: components["schemas"]["AgendaLogItem"][];
            /**
             * Format: int64
             * @description The log's last seq.
             */
            last: number;
        };
        AgendaMention: {
            id: string | null;
            title: string;
        };
        AgendaMissing: {
            /**
             * Format: date-time
             * @description When a single event starts, or else is due.
             */
            at?: string | null;
            /** @description What to pass to prune_calendar. */
            id: string;
            /** @description A series' rule, in words. */
            rule?: string;
            title: string;
        };
        AgendaMoment: {
            /** Format: date-time */
            as_of: string;
            /** @description The instant is in the future, so this is what the clock alone would do. */
            is_projection: boolean;
            /** @description Those nearest to the instant first. */
            tasks: components["schemas"]["AgendaTask"][];
            /** Format: int64 */
            tasks_total: number;
            tasks_truncated: boolean;
        };
        AgendaMoving: {
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
            /** @description Replaces the deadline. It is needed to move a task beyond the old one. */
            new_deadline?: string;
            /** @description When it ends, with a UTC offset. */
            new_end: string;
            /** @description When the new window opens, with a UTC offset. */
            new_start: string;
            /** @description Why, for the log. */
            reason: string;
        };
        AgendaOverlap: {
            id: string;
            /** Format: date-time */
            scheduled_end: string | null;
            /** Format: date-time */
            scheduled_start: string | null;
            title: string;
        };
        AgendaPending: {
            action: string;
            args: {
                [key: string]: unknown;
            };
            idempotency_key: string;
            reason: string | null;
            task_id: string | null;
        };
        AgendaPendingList: {
            pending_actions: components["schemas"]["AgendaPending"][];
        };
        AgendaPlan: {
            /** Format: date-time */
            as_of: string;
            conflicts: components["schemas"]["AgendaConflict"][];
            conflicts_truncated: boolean;
            is_projection: boolean;
            /** @description Up to 500, in the span or not. */
            overdue: components["schemas"]["AgendaTask"][];
            /** @description Open and closed tasks whose window or deadline is in the span, in order. */
            tasks: components["schemas"]["AgendaTask"][];
            tasks_truncated: boolean;
            timezone: string;
            /** @description Up to 500 open tasks that have no times. */
            unscheduled: components["schemas"]["AgendaTask"][];
        };
        AgendaPreviewArgs: {
            /** @description The first instant, with a UTC offset. */
            from: string;
            /** @description The text of an iCalendar file, of up to 1,000,000 characters. */
            ics: string;
            /** @description The IANA zone of dates, and of times that have none. The default is the user's. */
            timezone?: string;
            /** @description The instant after the last, with a UTC offset. */
            to: string;
        };
        AgendaPruneArgs: {
            /** @description Ids from the missing of import_calendar. One that has gone already is passed over. */
            ids: string[];
            /** @description The calendar's name, as import_calendar gave it. */
            source: string;
        };
        AgendaRefusal: {
            idempotency_key: string;
            /** @enum {string} */
            outcome: "rejected";
        };
        AgendaRemoval: {
            /**
             * Format: int64
             * @description The events and series that were cancelled.
             */
            cancelled: number;
            source: string;
        };
        AgendaRemoveArgs: {
            /** @description The calendar's name, as list_calendars gives it. */
            source: string;
        };
        AgendaResult: {
            idempotency_key: string;
            new_task: components["schemas"]["AgendaTask"] | null;
            /** @enum {string} */
            outcome: "applied" | "rejected" | "pending_confirmation" | "superseded";
            /** @description Open tasks whose windows collide with the new task's. */
            overlaps_with?: components["schemas"]["AgendaOverlap"][];
            rejection_reason: string | null;
            task: components["schemas"]["AgendaTask"] | null;
        };
        AgendaScheduler: {
            /**
             * Format: int64
             * @description How often the clock has stepped back by over 5 seconds.
             */
            clock_regressions: number;
            /** Format: int64 */
            consecutive_errors: number;
            last_clock_warning: string | null;
            last_error: string | null;
            /**
             * Format: date-time
             * @description When a job last looked for boundaries that were due.
             */
            last_pass_at: string | null;
            /**
             * Format: date-time
             * @description When a boundary was last logged.
             */
            last_tick_at: string | null;
            /** @description Why a series makes no occurrences, by its ID. */
            recurrence_errors: {
                [key: string]: string;
            };
        };
        AgendaSeries: {
            /** @description The calendar that it was imported from. */
            calendar?: string;
            ended: boolean;
            id: string;
            /** @description The next three starts. */
            next_occurrences: string[];
            /** @description The rule, in words. */
            rule: string;
            timezone: string;
            title: string;
        };
        AgendaSeriesChange: {
            /** @description Each occurrence runs from midnight to midnight, and never conflicts. */
            all_day?: boolean | null;
            /**
             * Format: int64
             * @description The number of occurrences.
             */
            count?: number | null;
            /**
             * Format: int64
             * @description The length of each window, in elapsed minutes.
             */
            duration_minutes?: number | null;
            /** @description Local dates or date-times to leave out. */
            exdates?: string[] | null;
            /** @description The local date that anchors the series, as YYYY-MM-DD. The default is today. */
            first_date?: string | null;
            /** @description daily, weekly, monthly or yearly. Give this or rrule. */
            frequency?: string | null;
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
            /**
             * Format: int64
             * @description 2 for every second day, week, month or year. The default is 1.
             */
            interval?: number | null;
            /** @description Days of the month. One that a month lacks is skipped. The default is that of first_date. */
            month_days?: number[] | null;
            /** @description Local dates or date-times to add. */
            rdates?: string[] | null;
            /** @description An RFC 5545 rule, like FREQ=MONTHLY;BYDAY=-1FR, in place of frequency and its companions. */
            rrule?: string | null;
            /** @description The local time as HH:MM. It is required unless all_day is true. */
            start_time?: string | null;
            timezone?: string | null;
            title?: string | null;
            /** @description The last local date, inclusive. Give this or count. */
            until?: string | null;
            /** @description Any of MO, TU, WE, TH, FR, SA and SU. The default is that of first_date. */
            weekdays?: string[] | null;
        };
        AgendaSeriesList: {
            items: components["schemas"]["AgendaSeries"][];
        };
        AgendaSeriesResult: {
            idempotency_key: string;
            /** @description The tasks that have just been generated. */
            instances: components["schemas"]["AgendaTask"][];
            /**
             * Format: int64
             * @description How many were left out, because they are over and began over 24 hours ago.
             */
            occurrences_skipped: number;
            /** @enum {string} */
            outcome: "applied" | "rejected" | "pending_confirmation" | "superseded";
            recurrence: components["schemas"]["AgendaSeries"] | null;
            rejection_reason: string | null;
        };
        AgendaTask: {
            abandoned?: string[];
            /** Format: date-time */
            actual_start: string | null;
            all_day?: boolean;
            at_risk_of_missing_deadline?: boolean | null;
            blocked_by?: string[];
            /** @description The calendar that it was imported from. */
            calendar?: string;
            carried_from: string | null;
            /** Format: date-time */
            deadline: string | null;
            depends_on?: string[];
            estimate_exceeds_window?: boolean;
            /** Format: int64 */
            estimated_minutes?: number;
            /** @description Null for an occurrence that has not been generated yet. */
            id: string | null;
            is_blocked?: boolean | null;
            occurrence?: string;
            over_estimate?: boolean | null;
            /** Format: date-time */
            projected_finish?: string | null;
            recurrence_id?: string;
            /** Format: int64 */
            remaining_estimate_minutes?: number | null;
            scheduled_before_dependency?: string[];
            /** Format: date-time */
            scheduled_end: string | null;
            /** Format: date-time */
            scheduled_start: string | null;
            /** @enum {string} */
            status: "CREATED" | "SCHEDULED" | "ACTIVE" | "WINDOW_ENDED" | "OVERDUE" | "COMPLETED" | "COMPLETED_LATE" | "RESCHEDULED" | "CARRIED_FORWARD" | "DROPPED" | "CANCELLED";
            title: string;
            /** @description It was closed because its series or calendar does not have it at this time. */
            withdrawn?: boolean;
            /** Format: int64 */
            worked_seconds?: number | null;
        };
        AgendaZoneArgs: {
            /** @description Any text of up to 200 characters. A repeat with the same key changes nothing. */
            idempotency_key?: string;
            /** @description Reject the change unless the zone is still this one. */
            if_timezone?: string;
            /** @description The IANA zone in which the user's day begins, like Asia/Kolkata. */
            timezone: string;
        };
        AgendaZoneResult: {
            day_boundary_timezone: string;
            idempotency_key: string;
            /** @enum {string} */
            outcome: "applied" | "rejected" | "pending_confirmation" | "superseded";
            rejection_reason: string | null;
        };
        ApprovalAnswer: {
            /** @description Shown to the agent, and kept in the audit log. */
            note?: string;
        };
        ApprovalDetail: {
            /** @description Who asked, in the client's own words. */
            agent?: string;
            approvalId: string;
            arguments: unknown;
            /** Format: date-time */
            decidedAt?: string;
            decision?: components["schemas"]["AuditApproval"];
            /** @description Why the change was refused after all. */
            error?: string;
            /** Format: date-time */
            expiresAt: string;
            owner: string;
            /** Format: date-time */
            requestedAt: string;
            /** @description The tool's result, if it has at most 4 KiB. */
            result?: unknown;
            /** @enum {string} */
            status: "pending" | "approved" | "done" | "failed" | "denied" | "expired";
            /** @description What would be done, in words. */
            summary: string;
            tool: string;
            /** @description The trigger that the call names, if any. */
            triggerId?: string;
        };
        ApprovalRequest: {
            /** @description Who asked, in the client's own words. */
            agent?: string;
            approvalId: string;
            /** Format: date-time */
            decidedAt?: string;
            decision?: components["schemas"]["AuditApproval"];
            /** @description Why the change was refused after all. */
            error?: string;
            /** Format: date-time */
            expiresAt: string;
            owner: string;
            /** Format: date-time */
            requestedAt: string;
            /** @description The tool's result, if it has at most 4 KiB. */
            result?: unknown;
            /** @enum {string} */
            status: "pending" | "approved" | "done" | "failed" | "denied" | "expired";
            /** @description What would be done, in words. */
            summary: string;
            tool: string;
            /** @description The trigger that the call names, if any. */
            triggerId?: string;
        };
        ApprovalRequestPage: {
            items: components["schemas"]["ApprovalRequest"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        AuditActor: {
            /** @enum {string} */
            kind: "owner" | "operator" | "rouse";
            /** @description The authenticated owner, or the stage of Rouse. */
            name: string;
            tokenId?: string;
        };
        AuditApproval: {
            by?: string;
            id?: string;
            /** @description How it was given. */
            method?: string;
            note?: string;
        };
        AuditBreak: {
            /** @enum {string} */
            kind: "changed" | "removed" | "reordered" | "cut_off" | "rewritten";
            message: string;
            /** Format: int64 */
            seq: number;
        };
        AuditEntry: {
            /** @description What was done, such as trigger.created or wake.delivered. */
            action: string;
            actor: components["schemas"]["AuditActor"];
            /** @description Who acted for the owner, in the client's or host's own words. */
            agent?: string;
            approval?: components["schemas"]["AuditApproval"];
            /** Format: date-time */
            at: string;
            details?: {
                [key: string]: unknown;
            };
            /** @description SHA-256 of the entry without this field, as canonical JSON (RFC 8785). */
            hash?: string;
            /** @description Whose the subject is. That owner and the operator see the entry. */
            owner?: string;
            /** @description The hash of the entry before, or 64 zeros. */
            prev: string;
            /** @description What the program that embeds Rouse said of the request. */
            provenance?: {
                [key: string]: string;
            };
            scope: string;
            /**
             * Format: int64
             * @description Counts from 1, with no gaps.
             */
            seq: number;
            /** @description The ID or name of what it was done to. */
            subject: string;
            /** @description The way in, such as rest, mcp or library. */
            via?: string;
        };
        AuditEntryPage: {
            items: components["schemas"]["AuditEntry"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        AuditHead: {
            /** @description More acts were waiting than one request can seal. Ask again for a later head. */
            behind?: boolean;
            hash: string;
            /** @description SEQ:HASH. Keep it outside Rouse, and give it to a later verification. */
            head: string;
            /** Format: int64 */
            seq: number;
        };
        AuditVerification: {
            break: components["schemas"]["AuditBreak"] | null;
            /**
             * Format: int64
             * @description How many entries hold, from the first.
             */
            entries: number;
            /** @description The last of them, as SEQ:HASH. */
            head: string;
            /** @description True only once the end has been reached with no break. */
            intact: boolean;
            /** @description Pass as cursor, with the same head, to go on; null at the end or at a break. */
            nextCursor: string | null;
        };
        AuthLogin: {
            /** @description Give it to the authorisation endpoint, as the parameter audience. */
            audience?: string;
            authorizationEndpoint: string;
            /** @description A public client: it has no secret. */
            clientId: string;
            /** @description The console's public client. Its callback is /sign-in at the console's address. */
            consoleClientId: string;
            /** @description The sign-out of OpenID Connect, if the provider has it. */
            endSessionEndpoint?: string;
            issuer: string;
            /** @description Cognito's sign-out. Empty for another provider. */
            logoutEndpoint: string;
            /** @description Any of these will do. */
            redirectUris: string[] | null;
            /** @description Empty if the provider has none. */
            revocationEndpoint: string;
            /** @description The OAuth scopes to ask for. They have nothing to do with Rouse's. */
            scopes: string[] | null;
            /** @description The bearer token is the ID token, not the access token. */
            sendIdToken?: boolean;
            tokenEndpoint: string;
        };
        AuthNewToken: {
            app?: string;
            /** Format: date-time */
            createdAt: string;
            /** Format: date-time */
            expiresAt?: string;
            /** @enum {string} */
            only?: "events" | "metrics";
            owner: string;
            scope: string;
            /** @description The bearer token. Rouse keeps only its hash. */
            token: string;
            tokenId: string;
        };
        AuthRedemption: {
            ticket: string;
        };
        AuthScope: {
            name: string;
        };
        AuthScopePage: {
            items: components["schemas"]["AuthScope"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        AuthSession: {
            /** Format: date-time */
            expiresAt: string;
            /** @description A bearer token that acts as the one which made the ticket. */
            token: string;
        };
        AuthTicket: {
            /** Format: date-time */
            expiresAt: string;
            ticket: string;
        };
        AuthToken: {
            app?: string;
            /** Format: date-time */
            createdAt: string;
            /** Format: date-time */
            expiresAt?: string;
            /** @enum {string} */
            only?: "events" | "metrics";
            owner: string;
            scope: string;
            tokenId: string;
        };
        AuthTokenPage: {
            items: components["schemas"]["AuthToken"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        AuthTokenRequest: {
            /** @description Makes the holder a customer of this application, who may use nothing but its routes. */
            app?: string;
            /**
             * Format: date-time
             * @description When the token stops working. The default is never.
             */
            expiresAt?: string | null;
            /**
             * Format: int64
             * @description In place of expiresAt: for how long it works.
             */
            expiresInMs?: number | null;
            /**
             * @description Limits the token to POST /v1/events, or to GET /metrics.
             * @enum {string}
             */
            only?: "events" | "metrics";
            /** @description Who in the scope holds the token: up to 200 characters, with no space at either end. */
            owner: string;
            /** @description Up to 64 letters, digits, dots, hyphens and underscores, not starting with an underscore. */
            scope: string;
        };
        Backlog: {
            /** Format: int64 */
            dueJobs: number;
            /** Format: int64 */
            oldestMessageAgeMs: number;
            /** Format: int64 */
            queuedMessages: number;
            /** Format: int64 */
            scheduledJobs: number;
        };
        BacktestFiring: {
            /** @description The aggregates that are not exact. */
            estimates?: components["schemas"]["CoreEstimate"][] | null;
            /** Format: int64 */
            eventCount: number;
            /** @description The last 50 of the match's events, in stream order. */
            eventIds: string[] | null;
            /** Format: date-time */
            firedAt: string;
            measures?: {
                [key: string]: unknown;
            };
            /** @description timeout, the branch that matched if the root is an anyOf, or else matched. */
            outcome: string;
            partitionKey: string | null;
            /** @description It falls after the end of the log, so an event that is still queued could prevent it. */
            provisional?: boolean;
            /** @description Who is woken, if the target has an idFrom. */
            targetId?: string;
        };
        BacktestResult: {
            clauses: components["schemas"]["InsightClause"][] | null;
            /** @description False if the work that one request may do ran out before the end. */
            complete: boolean;
            /** @description The last 10 matches that expired or were broken, newest first. */
            ended: components["schemas"]["InsightEnding"][] | null;
            /** @description Not every match was followed, so ended may lack some. */
            endedCut?: boolean;
            /** Format: int64 */
            firingCount: number;
            /** @description The first of them, oldest first. If there are none and lifecycle.timeout has passed, that is listed. */
            firings: components["schemas"]["BacktestFiring"][] | null;
            /** Format: date-time */
            from: string;
            /**
             * Format: date-time
             * @description In a backtest, how far the log reaches: events accepted later may still be queued.
             */
            loggedThrough?: string | null;
            /** @description What limits the result. */
            notes: string[] | null;
            notices: components["schemas"]["InsightNotice"][] | null;
            /** @description In a simulation, the next 10 that would follow with no further event. */
            pending?: components["schemas"]["BacktestFiring"][] | null;
            /** @description The condition in plain words, defaults included. */
            sentence: string;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            /** @description While nothing has fired, a sentence for each filter node that may be why. */
            suspects?: string[] | null;
            /** @description The gist and, if nothing fired, the likely reasons. */
            text: string;
            /**
             * Format: date-time
             * @description Every firing up to this instant is counted.
             */
            through: string;
            waitingFor: components["schemas"]["InsightWaiting"];
            warnings: components["schemas"]["PlanProblem"][] | null;
        };
        BacktestTrial: {
            /** @description An array of up to 10,000 events in order of arrival. receivedAt defaults to timestamp. */
            events?: unknown;
            /**
             * Format: int64
             * @description The most firings to list: 100 unless given, and never more than 1,000.
             */
            limit?: number;
            /** @description A plan or a definition. Give this or triggerId. */
            plan?: unknown;
            /**
             * Format: date-time
             * @description When the trigger is created. The default is its since, unless that is over an hour before the first arrival; or else that arrival; or else now.
             */
            start?: string;
            /** @description An existing trigger, whose definition is run from scratch. */
            triggerId?: string;
            /**
             * Format: date-time
             * @description The last instant that the clock reaches. The default is the last arrival.
             */
            until?: string;
        };
        CalendarPreview: {
            occurrences: components["schemas"]["CalendarPreviewed"][] | null;
            skipped_events: components["schemas"]["CalendarSkipped"][] | null;
        };
        CalendarPreviewed: {
            all_day: boolean;
            /** Format: date-time */
            end: string;
            /** Format: date-time */
            start: string;
            uid: string;
        };
        CalendarSkipped: {
            reason: string;
            title: string;
            uid: string;
        };
        Contract: {
            contractVersion: string;
            /** Format: date-time */
            createdAt: string;
            name: string;
            schema: {
                [key: string]: string[] | null;
            };
            schemaFingerprint: string;
        };
        ContractPage: {
            items: components["schemas"]["Contract"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        CoreEstimate: {
            function: string;
            path: string;
            ref: string;
            /** Format: double */
            relativeError: number;
        };
        EvaluatorParked: {
            /** Format: int64 */
            bytes: number;
            /** @description The start of the message. */
            excerpt: string;
            id: string;
            reason: string;
            /** Format: date-time */
            receivedAt: string;
        };
        EvaluatorParkedPage: {
            items: components["schemas"]["EvaluatorParked"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        EventlogAncestor: {
            eventName: string;
            /** Format: date-time */
            occurredAt: string;
            payloadHash: string | null;
            serverId: string | null;
            sourceEventId: string;
            traceId: string;
        };
        EventlogEvent: {
            /** @description What the sender said outside the data, such as a CloudEvent's subject and extensions. */
            attributes?: unknown;
            data: unknown;
            eventId: string;
            /** @description What a derived event came from. */
            lineage?: components["schemas"]["EventlogLineage"];
            name: string;
            /** Format: date-time */
            receivedAt: string;
            serverId?: string;
            /** Format: date-time */
            timestamp: string;
            traceId: string;
            /** @description The sender gave no timestamp, so the event has that of its arrival. */
            undated?: boolean;
        };
        EventlogEvents: {
            items: components["schemas"]["EventlogEvent"][] | null;
            /**
             * Format: date-time
             * @description How far the log reaches: events accepted later may still be queued. Null if it is empty.
             */
            loggedThrough: string | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        EventlogLineage: {
            /** @description The events of the match, in stream order. */
            directParents: components["schemas"]["EventlogAncestor"][] | null;
            /** @description The events behind them that are not derived, each once. */
            rootEvidence: components["schemas"]["EventlogAncestor"][] | null;
            /** @description The operator posted one of these events in the place of a source's. */
            test?: boolean;
            /** @description A list was cut to its last 1,000. */
            truncated?: boolean;
        };
        FeedSubscription: {
            arguments: unknown;
            event: string;
            /**
             * Format: date-time
             * @description When a webhook's grant ends, unless it is refreshed.
             */
            expiresAt?: string;
            lastError?: string;
            lastRejection?: string;
            /** Format: date-time */
            lastSuccessAt?: string;
            /** @enum {string} */
            mode?: "webhook" | "push" | "poll";
            /** @description What a polled source cannot see, although it works. */
            notice?: string;
            /**
             * Format: int64
             * @description How many events were too large, malformed or against their schema.
             */
            rejectedEvents?: number;
            /**
             * Format: date-time
             * @description When the server was last found to have changed this event's schemas.
             */
            schemaChangedAt?: string;
            /**
             * @description A failing one is retried. A stopped one was refused for good; put the source again to restart it.
             * @enum {string}
             */
            status: "healthy" | "failing" | "stopped";
        };
        FeedSubscriptionPage: {
            items: components["schemas"]["FeedSubscription"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        FieldError: {
            code: string;
            /**
             * Format: int64
             * @description Where in an expression the mistake lies, in characters from 1.
             */
            column?: number;
            /**
             * Format: int64
             * @description The line of the field, in a plan that was written in YAML.
             */
            line?: number;
            message: string;
            /** @description The query or path parameter at fault. */
            parameter?: string;
            /** @description A JSON Pointer into the body. It is empty for the whole body, and for a parameter. */
            pointer: string;
        };
        HookReceipt: {
            /**
             * Format: int64
             * @description How many events the request held, any duplicates included.
             */
            accepted: number;
            /** @description What could not be read. The delivery is stored all the same. */
            unread?: string[] | null;
        };
        InsightCatalog: {
            /** @description Some sources or names are left out; ask for one by name. */
            more?: boolean;
            /** @description The part of the log in which events were looked for. */
            searched: components["schemas"]["InsightSpan"];
            /** @description A name that events do have, if none has the one that was asked for. */
            similarName?: string;
            sources: components["schemas"]["InsightSource"][] | null;
        };
        InsightClause: {
            clauseId: string;
            event: string;
            /**
             * Format: int64
             * @description How many events had the clause's name.
             */
            named: number;
            /** @description The most telling event of that name that the trigger could not use. */
            nearMiss?: components["schemas"]["InsightNearMiss"];
            /** @description Up to 3 more, each of which shows another mistake. */
            otherMisses?: components["schemas"]["InsightNearMiss"][] | null;
            /** @description Only some of the events that came were read, and counted. */
            partial?: boolean;
            /**
             * Format: int64
             * @description How many of them satisfied it.
             */
            satisfied: number;
            /** @description A name that events do have, if none that was read has the clause's. */
            similarName?: string;
        };
        InsightEnding: {
            /** Format: date-time */
            at: string;
            /** @description The ID of the forbidden event. */
            brokenBy?: string;
            /** @description Its source, if it had one. */
            brokenByServerId?: string;
            /** @description As it last stood. */
            match: components["schemas"]["InsightMatch"];
            /**
             * @description Its time ran out, or a forbidden event came.
             * @enum {string}
             */
            reason: "expired" | "broken";
            /** @description The gist, in one line. */
            text: string;
        };
        InsightEventType: {
            contractVersion?: string;
            description?: string;
            /** @description The JSON Schema of a clause's arguments. */
            inputSchema?: unknown;
            name: string;
            /** @description The JSON Schema of the data. Plans are held to it. */
            payloadSchema?: unknown;
            /** @description Left out if there was no recent event. */
            seen?: components["schemas"]["InsightSeen"];
        };
        InsightField: {
            /** @description Up to 3 short values, newest first. They are a sender's text, and not to be trusted. */
            examples?: unknown[] | null;
            /** @description As a plan writes it. In an array, 0 stands for any index. */
            path: string;
            types: string[] | null;
        };
        InsightMatch: {
            /** @description The clauses whose events would take it further. */
            awaits?: string[] | null;
            /**
             * Format: int64
             * @description How far a counter or a repeat at node has come: its events, its different values, or its repetitions.
             */
            counted?: number;
            /** @description The children of that node that it has passed. */
            doneNodes?: string[] | null;
            /** Format: int64 */
            eventCount: number;
            /**
             * Format: date-time
             * @description Set if only time has to pass.
             */
            firesAt?: string;
            /** @description The last 10 of the events bound so far. */
            matched: components["schemas"]["InsightMatchedEvent"][] | null;
            /** @description The children of that node that it waits for. */
            nextNodes?: string[] | null;
            /** @description The node at which it waits, as a JSON Pointer into the definition. */
            node: string;
            partitionKey?: string;
            /** @description The clauses whose events could break it. */
            unless?: string[] | null;
            /**
             * Format: date-time
             * @description The latest time that the event which completes it may have.
             */
            until?: string;
        };
        InsightMatchedEvent: {
            clauseId: string;
            eventId: string;
            /** Format: date-time */
            occurredAt: string;
        };
        InsightNearMiss: {
            eventId: string;
            /** @description Left out if the field is missing or over 1,000 bytes. */
            found?: unknown;
            /** @enum {string} */
            foundType: "missing" | "null" | "boolean" | "number" | "string" | "array" | "object";
            /** @description How to mend the plan, if it looks mistaken. */
            hint?: string;
            /** @description It points to a wrong path, type or spelling, and not merely to another value. */
            mistake?: boolean;
            /** @description What the event failed, as a JSON Pointer into the definition. */
            pointer: string;
            /** @description The test that it failed, if it was one of where or a part of if that where could say. Its value is what was wanted. */
            predicate?: components["schemas"]["PlanPredicate"];
            /** Format: date-time */
            receivedAt: string;
            serverId?: string;
            /** @description What was wanted and what was found, in words. */
            text: string;
            /** @description In words. */
            wanted: string;
        };
        InsightNotice: {
            /** Format: date-time */
            at: string;
            code: string;
            /** Format: int64 */
            count: number;
            eventId?: string;
            partitionKey?: string;
        };
        InsightRecent: {
            clauses: components["schemas"]["InsightClause"][] | null;
            /** @description The last 10 matches that expired or were broken, newest first. */
            ended: components["schemas"]["InsightEnding"][] | null;
            /** @description Not every match was followed, so ended may lack some. */
            endedCut?: boolean;
            /** @description A backtest of the trigger reads further. */
            searched: components["schemas"]["InsightSpan"];
            /** @description While nothing has fired, a sentence for each filter node that may be why. */
            suspects?: string[] | null;
            /** @description The findings that are most likely to explain a silence, in words. */
            text: string;
        };
        InsightSeen: {
            /** Format: int64 */
            count: number;
            /** @description Where there is no schema: the fields of the newest 50 events, the least deep first. */
            fields?: components["schemas"]["InsightField"][] | null;
            /** Format: date-time */
            lastAt: string;
            /**
             * Format: int64
             * @description How many fields are left out; ask for this name to see them.
             */
            moreFields?: number;
        };
        InsightSource: {
            events: components["schemas"]["InsightEventType"][] | null;
            /** @description builtin, derived, alertmanager, github, gitlab, linear, pagerduty, sentry, shopify, slack, sns, standard-webhooks, stripe, twilio, webhook, http, mcp, aws, or posted for any other sender. */
            kind: string;
            /** @description It may send any name, so its events are only those seen recently. */
            open: boolean;
            /** @description Left out for events that are posted directly. */
            serverId?: string;
        };
        InsightSpan: {
            /** @description Earlier events were not read. */
            cut?: boolean;
            /** Format: date-time */
            from?: string;
            /** Format: date-time */
            through?: string;
        };
        InsightWaiting: {
            /** @description Matches under way: up to 5 in each of 20 partitions, complete ones first. */
            matches: components["schemas"]["InsightMatch"][] | null;
            /** @description There are more partitions than are shown. */
            more?: boolean;
            /** @description The clauses whose events can begin a match. */
            starts: string[] | null;
            /** @description The gist, in one line. */
            text: string;
        };
        /** @description An event, which needs a name; or a CloudEvent, or an event of EventBridge. Other fields become attributes. */
        NewEvent: {
            /** @description Facts about the event, outside its data. */
            attributes?: {
                [key: string]: unknown;
            };
            /** @description An object or an array. The default is {}. */
            data?: unknown;
            /** @description Makes a second copy count for nothing. One is made if it is left out. */
            eventId?: string | number;
            /** @description What happened: any text of up to 200 characters. */
            name?: string;
            /** @description When it happened, in RFC 3339 or in seconds or milliseconds since 1970. The default is its arrival. */
            timestamp?: string | number;
        } & {
            [key: string]: unknown;
        };
        OutletCallback: {
            /** @description whsec_ and then a key in base64, with which each question is signed. */
            secret: string;
            url: string;
        };
        OutletDeclaration: {
            /** @description Who is asked whether an owner may subscribe. Without it, every owner in the scope may. */
            authorization?: components["schemas"]["OutletCallback"];
            description?: string;
            /** @description The JSON Schema of a subscription's arguments, each of which must equal the data's field of that name. The default allows any object. */
            inputSchema?: unknown;
            /** @description The JSON Schema of an event's data. An event that does not fit is not sent. The default allows any object. */
            payloadSchema?: unknown;
            /** @description One line for each event, in which {{order.id}} stands for that field of the data. */
            text?: string;
        };
        OutletEventSubscription: {
            arguments: unknown;
            /** @description The program that subscribed. */
            client?: string;
            /** Format: date-time */
            createdAt: string;
            event: string;
            /**
             * Format: date-time
             * @description When it lapses unless its client refreshes or polls. One that wakes never does.
             */
            expiresAt?: string;
            /** Format: date-time */
            failedSince?: string;
            /** @description Where a webhook goes. */
            host?: string;
            id: string;
            /** Format: date-time */
            lastDeliveryAt?: string;
            /** @description How its webhook has been failing since failedSince. */
            lastError?: string;
            /** @description Why an event was last given up, at lastLossAt. */
            lastLoss?: string;
            /** Format: date-time */
            lastLossAt?: string;
            /** @enum {string} */
            mode: "webhook" | "poll" | "wake";
            owner: string;
            /** @description Who is woken. */
            target?: components["schemas"]["PlanTarget"];
        };
        OutletEventSubscriptionPage: {
            items: components["schemas"]["OutletEventSubscription"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        OutletEventType: {
            /** @description The host of the authorization callback, if there is one. */
            authorizationHost?: string;
            description?: string;
            /** @description The JSON Schema of a subscription's arguments, each of which must equal the data's field of that name. The default allows any object. */
            inputSchema?: unknown;
            name: string;
            owner: string;
            /** @description The JSON Schema of an event's data. An event that does not fit is not sent. The default allows any object. */
            payloadSchema?: unknown;
            /** @description One line for each event, in which {{order.id}} stands for that field of the data. */
            text?: string;
            /** Format: date-time */
            updatedAt: string;
        };
        OutletEventTypePage: {
            items: components["schemas"]["OutletEventType"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        /** @description Which events to watch, what must happen among them, and whom to wake. */
        Plan: {
            /** @description Ignored. */
            $schema?: string;
            /** @description What a definition calls events. */
            clauses?: components["schemas"]["PlanInputClause"][];
            /** @description Only record firings. */
            conditionOnly?: boolean;
            continuation?: components["schemas"]["PlanInputContinuation"];
            derivedEvent?: components["schemas"]["PlanInputDerivedEvent"];
            description?: string;
            eventTime?: {
                /** @description How long to wait for late events. */
                allowedLateness?: components["schemas"]["PlanInputDuration"];
                /** @description allowedLateness, in milliseconds. */
                allowedLatenessMs?: number;
            };
            /** @description The kinds of event to watch. */
            events?: components["schemas"]["PlanInputClause"][];
            lifecycle?: components["schemas"]["PlanInputLifecycle"];
            pattern?: components["schemas"]["PlanInputPattern"];
            /** @description Ignored. */
            protocolVersion?: string;
            /** @description Ignored. */
            schemaVersion?: string;
            /** @description Replay the event log from this instant, or from this long before the creation, such as 10m. */
            since?: string;
            target?: components["schemas"]["PlanInputTarget"];
            /** @description The default is a hash of the plan. */
            triggerId?: string;
            version?: string;
            /** @description How far apart a match's first and last events may be. The default is 400 days. */
            within?: components["schemas"]["PlanInputDuration"];
            /** @description within, in milliseconds. */
            withinMs?: number;
        };
        PlanChoices: {
            /** @description If an object is there, the fields that it may have. A node's depend on its kind. */
            fields: string[] | null;
            /** @description If the value there is one of a fixed few, or the id of a clause, those. */
            words: string[] | null;
        };
        PlanClause: {
            arguments: unknown;
            contractVersion?: string;
            event: string;
            id: string;
            if?: string;
            serverId?: string;
            where: components["schemas"]["PlanPredicate"][] | null;
        };
        PlanContextPolicy: {
            evidence: string;
            includeData: boolean;
            /** Format: int64 */
            maxEvents: number;
        };
        PlanContinuation: {
            context?: unknown;
            contextPolicy: components["schemas"]["PlanContextPolicy"];
            instruction?: string;
        };
        PlanContract: {
            contractVersion: string;
            name: string;
            schema: {
                [key: string]: string[] | null;
            };
            schemaFingerprint: string;
        };
        PlanDateRange: {
            end: string;
            start: string;
        };
        PlanDefinition: {
            clauses: components["schemas"]["PlanClause"][] | null;
            conditionOnly: boolean;
            continuation?: components["schemas"]["PlanContinuation"];
            derivedEvent?: components["schemas"]["PlanDerivedEvent"];
            description?: string;
            eventTime: components["schemas"]["PlanEventTime"];
            lifecycle: components["schemas"]["PlanLifecycle"];
            pattern: components["schemas"]["PlanPattern"];
            /** Format: date-time */
            since?: string;
            target?: components["schemas"]["PlanTarget"];
            triggerId: string;
            version: string;
            /** Format: int64 */
            withinMs: number;
        };
        PlanDerivedEvent: {
            constants: {
                [key: string]: unknown;
            };
            contractVersion: string;
            measures: components["schemas"]["PlanMeasure"][] | null;
            name: string;
            projections: components["schemas"]["PlanProjection"][] | null;
        };
        PlanDimension: {
            fields: components["schemas"]["PlanField"][] | null;
            key: string;
        };
        PlanEventTime: {
            /** Format: int64 */
            allowedLatenessMs: number;
        };
        PlanExecution: {
            /** Format: int64 */
            maxBufferedEvents: number;
            /** Format: int64 */
            maxCandidates: number;
            /** Format: int64 */
            maxSemanticCacheEntries: number;
            /** Format: int64 */
            maxSemanticEvaluations: number;
        };
        PlanExpression: {
            args?: components["schemas"]["PlanExpression"][] | null;
            expr?: string;
            function?: string;
            kind: string;
            /** Format: int64 */
            nth?: number | null;
            op?: string;
            path?: string;
            /** Format: double */
            percentile?: number | null;
            ref?: string;
            select?: string;
            value?: unknown;
        };
        PlanField: {
            expr?: string;
            path?: string;
            ref: string;
        };
        /** @description The child's match, and then no ref event until a deadline. */
        PlanInputAbsenceNode: {
            /** @description The id of a clause. */
            afterRef: string;
            child: components["schemas"]["PlanInputNode"];
            /** @description From afterRef to the deadline. */
            for?: components["schemas"]["PlanInputDuration"];
            /** @description for, in milliseconds. */
            forMs?: number;
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "absence";
            /** @description The id of a clause. */
            ref?: string;
            /** @description An IANA time zone such as Europe/Rome. */
            timezone?: string;
            /** @description A CEL expression over the match. Each ref is its last event, and all.REF the list of its events. */
            until?: string;
            untilLocalTime?: string;
        };
        /** @description Keeps a match whose ref is later than its afterRef. */
        PlanInputAfterNode: {
            /** @description The id of a clause. */
            afterRef: string;
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "after";
            /** @description The id of a clause. */
            ref: string;
        };
        /** @description Keeps a match whose aggregate passes a test. */
        PlanInputAggregateNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @description A CEL expression over data and event. */
            expr?: string;
            /** @enum {string} */
            function: "count" | "countDistinct" | "sum" | "avg" | "min" | "max" | "stddev" | "percentile" | "first" | "last" | "nth";
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "aggregate";
            nth?: number;
            /** @enum {string} */
            op: "eq" | "neq" | "gt" | "gte" | "lt" | "lte";
            /** @description A path into the event's data, such as user.login. */
            path?: string;
            percentile?: number;
            /** @description The id of a clause. */
            ref: string;
            value: number;
        };
        PlanInputAggregateValue: {
            /** @description A CEL expression over data and event. */
            expr?: string;
            /** @enum {string} */
            function: "count" | "countDistinct" | "sum" | "avg" | "min" | "max" | "stddev" | "percentile" | "first" | "last" | "nth";
            /** @enum {string} */
            kind: "aggregate";
            nth?: number;
            /** @description A path into the event's data, such as user.login. */
            path?: string;
            percentile?: number;
            /** @description The id of a clause. */
            ref: string;
        };
        /** @description A match of each child, in any order. */
        PlanInputAllOfNode: {
            children: components["schemas"]["PlanInputNode"][];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "allOf";
        };
        /** @description Whatever any child matches. */
        PlanInputAnyOfNode: {
            children: components["schemas"]["PlanInputNode"][];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "anyOf";
        };
        PlanInputArithmeticValue: {
            args: components["schemas"]["PlanInputValue"][];
            /** @enum {string} */
            kind: "arithmetic";
            /** @enum {string} */
            op: "add" | "subtract" | "multiply" | "divide" | "abs";
        };
        /** @description Keeps a match whose ref happens at these local times. */
        PlanInputCalendarNode: {
            after?: string;
            before?: string;
            child: components["schemas"]["PlanInputNode"];
            dateRange?: {
                end: string;
                start: string;
            };
            dates?: string[];
            dayOfMonth?: number[];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "calendar";
            /** @description The id of a clause. */
            ref: string;
            /** @description An IANA time zone such as Europe/Rome. */
            timezone: string;
            /** @description Monday is 1. */
            weekdays?: number[];
        };
        /** @description Keeps a match for which an expression is true. */
        PlanInputCheckNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @description A CEL expression over the match. Each ref is its last event, and all.REF the list of its events. */
            if: string;
            /** @enum {string} */
            kind: "check";
        };
        PlanInputClause: {
            /** @description For a source that is subscribed to. rouse.clock takes at, after, every, or cron and timezone. */
            arguments?: {
                [key: string]: unknown;
            };
            contractVersion?: string;
            /** @description The exact name of the events. */
            event: string;
            /** @description What the pattern calls these events. */
            id?: string;
            /** @description A CEL expression over data and event. */
            if?: string;
            /** @description Only this source's events count. */
            serverId?: string;
            /** @description Tests that must all pass. */
            where?: components["schemas"]["PlanInputPredicate"][];
        };
        /** @description Keeps a match whose value passes a test. */
        PlanInputCompareNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @enum {string} */
            expectedType?: "string" | "number" | "boolean" | "null" | "object" | "array";
            flags?: string;
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "compare";
            left: components["schemas"]["PlanInputValue"];
            lower?: string | number;
            /** @enum {string} */
            op: "eq" | "neq" | "gt" | "gte" | "lt" | "lte" | "in" | "notIn" | "between" | "contains" | "startsWith" | "endsWith" | "regex" | "isNull" | "type";
            right?: components["schemas"]["PlanInputValue"];
            upper?: string | number;
            values?: (string | number | boolean | null)[];
        };
        PlanInputContinuation: {
            /** @description Up to 4 KB of your own JSON, which each wake hands back. */
            context?: unknown;
            /** @description How much evidence a wake carries. */
            contextPolicy?: {
                /** @enum {string} */
                evidence?: "matched_events" | "refs_only";
                includeData?: boolean;
                maxEvents?: number;
            };
            /** @description What the woken agent should do. */
            instruction?: string;
        };
        PlanInputCountWindow: {
            /** @description A number of events. */
            size: number;
            /** @enum {string} */
            type: "count";
        };
        /** @description The child's match, once the ref events have paused. */
        PlanInputDebounceNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @description The pause. */
            for?: components["schemas"]["PlanInputDuration"];
            /** @description for, in milliseconds. */
            forMs?: number;
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "debounce";
            /** @description The id of a clause. */
            ref: string;
        };
        /** @description An event to emit at each firing. */
        PlanInputDerivedEvent: {
            constants?: {
                [key: string]: string | number | boolean;
            };
            contractVersion: string;
            measures?: {
                expression: components["schemas"]["PlanInputLiteralValue"] | components["schemas"]["PlanInputFieldValue"] | components["schemas"]["PlanInputOccurredAtValue"] | components["schemas"]["PlanInputArithmeticValue"] | components["schemas"]["PlanInputAggregateValue"];
                key: string;
            }[];
            name: string;
            projections?: {
                /** @description A CEL expression over data and event. */
                expr?: string;
                key: string;
                /** @description A path into the event's data, such as user.login. */
                path?: string;
                /** @description The id of a clause. */
                ref: string;
            }[];
        };
        PlanInputDimension: {
            fields: {
                /** @description A CEL expression over data and event. */
                expr?: string;
                /** @description A path into the event's data, such as user.login. */
                path?: string;
                /** @description The id of a clause. */
                ref: string;
            }[];
            key: string;
        };
        /** @description At least so many ref events, each with a different value. */
        PlanInputDistinctNode: {
            atLeast: number;
            child: components["schemas"]["PlanInputNode"];
            /** @description A CEL expression over data and event. */
            expr?: string;
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "distinct";
            /** @description A path into the event's data, such as user.login. */
            path?: string;
            /** @description The id of a clause. */
            ref: string;
        };
        /** @description Such as 90s, 10m or 1h30m, in the units ms, s, m, h, d and w. */
        PlanInputDuration: string;
        /** @description Each event of a clause. */
        PlanInputEventNode: {
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "event";
            /** @description The id of a clause. */
            ref: string;
        };
        PlanInputFieldValue: {
            /** @description A CEL expression over data and event. */
            expr?: string;
            /** @enum {string} */
            kind: "field";
            nth?: number;
            /** @description A path into the event's data, such as user.login. */
            path?: string;
            /** @description The id of a clause. */
            ref: string;
            /** @enum {string} */
            select?: "last" | "first" | "nth";
        };
        /** @description One match for each period in which the latest ref event passes. */
        PlanInputHoldsNode: {
            /** @description How long it must last. */
            for?: components["schemas"]["PlanInputDuration"];
            /** @description for, in milliseconds. */
            forMs?: number;
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @description A CEL expression over data and event. */
            if: string;
            /** @enum {string} */
            kind: "holds";
            /** @description The id of a clause. */
            ref: string;
        };
        PlanInputHoppingWindow: {
            /** @description From one start to the next. */
            hop?: components["schemas"]["PlanInputDuration"];
            /** @description hop, in milliseconds. */
            hopMs?: number;
            /** @description Shifts the starts from the Unix epoch. */
            offset?: components["schemas"]["PlanInputDuration"];
            /** @description offset, in milliseconds. */
            offsetMs?: number;
            /** @description Its length. */
            size?: components["schemas"]["PlanInputDuration"];
            /** @description size, in milliseconds. */
            sizeMs?: number;
            /** @enum {string} */
            type: "hopping";
        };
        PlanInputLifecycle: {
            completeOnGoal?: boolean;
            /** @description For this long after a firing, matches do not fire. */
            cooldown?: components["schemas"]["PlanInputDuration"];
            /** @description cooldown, in milliseconds. */
            cooldownMs?: number;
            /** @enum {string} */
            cooldownScope?: "partition" | "trigger";
            /** @description An instant such as 2026-01-05T10:00:00Z. */
            expiresAt?: string;
            /** @description An instant such as 2026-01-05T10:00:00Z. */
            leaseUntil?: string;
            maxFirings?: number;
            /** @description Complete at the first firing. */
            oneShot?: boolean;
            /** @description Fire once. If that has not happened this long after the creation, wake with the outcome timeout. */
            timeout?: components["schemas"]["PlanInputDuration"];
            /** @description timeout, in milliseconds. */
            timeoutMs?: number;
            /** @description Wake once if the trigger expires without a firing. */
            wakeOnExpiry?: boolean;
            /** @description Further wakes are held. The default is 600, and 0 means no limit. */
            wakesPerHour?: number;
        };
        PlanInputLiteralValue: {
            /** @enum {string} */
            kind: "literal";
            value: string | number | boolean | null;
        };
        PlanInputNode: string | (components["schemas"]["PlanInputEventNode"] | components["schemas"]["PlanInputAnyOfNode"] | components["schemas"]["PlanInputAllOfNode"] | components["schemas"]["PlanInputOptionalNode"] | components["schemas"]["PlanInputSequenceNode"] | components["schemas"]["PlanInputRepeatNode"] | components["schemas"]["PlanInputAfterNode"] | components["schemas"]["PlanInputUntilNode"] | components["schemas"]["PlanInputCalendarNode"] | components["schemas"]["PlanInputCompareNode"] | components["schemas"]["PlanInputCheckNode"] | components["schemas"]["PlanInputAggregateNode"] | components["schemas"]["PlanInputStateNode"] | components["schemas"]["PlanInputWindowNode"] | components["schemas"]["PlanInputSemanticNode"] | components["schemas"]["PlanInputThresholdNode"] | components["schemas"]["PlanInputRateNode"] | components["schemas"]["PlanInputDistinctNode"] | components["schemas"]["PlanInputHoldsNode"] | components["schemas"]["PlanInputAbsenceNode"] | components["schemas"]["PlanInputNotFollowedByNode"] | components["schemas"]["PlanInputNotNextNode"] | components["schemas"]["PlanInputNotPresentNode"] | components["schemas"]["PlanInputDebounceNode"]);
        /** @description The child's match, and then no forbidden match for a time. */
        PlanInputNotFollowedByNode: {
            child: components["schemas"]["PlanInputNode"];
            forbidden: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "notFollowedBy";
            /** @description That time. */
            within?: components["schemas"]["PlanInputDuration"];
            /** @description within, in milliseconds. */
            withinMs?: number;
        };
        /** @description The child's match, unless a forbidden match comes next. */
        PlanInputNotNextNode: {
            child: components["schemas"]["PlanInputNode"];
            forbidden: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "notNext";
        };
        /** @description The child's match, with no other ref event in between. */
        PlanInputNotPresentNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "notPresent";
            /** @description The id of a clause. */
            ref: string;
        };
        PlanInputOccurredAtValue: {
            /** @enum {string} */
            kind: "occurredAt";
            nth?: number;
            /** @description The id of a clause. */
            ref: string;
            /** @enum {string} */
            select?: "last" | "first" | "nth";
        };
        /** @description The child's matches, or nothing. */
        PlanInputOptionalNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "optional";
            /** @enum {string} */
            mode?: "greedy" | "lazy";
        };
        PlanInputPattern: {
            /** @description The limits of one partition. */
            execution?: {
                maxBufferedEvents?: number;
                maxCandidates?: number;
                maxSemanticCacheEntries?: number;
                maxSemanticEvaluations?: number;
            };
            /** @description Match separately for each value of these fields. */
            partitionBy?: (string | components["schemas"]["PlanInputDimension"])[];
            root: components["schemas"]["PlanInputNode"];
            /** @description Which events a firing uses up. */
            selection?: {
                afterMatch?: ("skipPastLast" | "skipToNext" | "keepAll") | {
                    /** @enum {string} */
                    kind: "skipToFirst" | "skipToLast";
                    /** @description The id of a clause. */
                    ref: string;
                };
                maxMatchesPerEvent?: number;
                /** @enum {string} */
                overlap?: "disallow" | "allow";
            };
            /** @enum {string} */
            version?: "2";
        };
        PlanInputPredicate: {
            flags?: string;
            /** @enum {string} */
            op: "eq" | "neq" | "gt" | "gte" | "lt" | "lte" | "in" | "notIn" | "between" | "contains" | "startsWith" | "endsWith" | "regex" | "isNull" | "type" | "exists" | "notContains" | "notStartsWith" | "notEndsWith" | "notRegex";
            /** @description A path into the event's data, such as user.login. */
            path: string;
            value?: (string | number | boolean) | (string | number | boolean)[];
        };
        /** @description At least so many ref events in a span of time. */
        PlanInputRateNode: {
            atLeast: number;
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "rate";
            /** @description The span. */
            per?: components["schemas"]["PlanInputDuration"];
            /** @description per, in milliseconds. */
            perMs?: number;
            /** @description The id of a clause. */
            ref: string;
        };
        /** @description A chain of the child's matches. */
        PlanInputRepeatNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @enum {string} */
            contiguity?: "relaxed" | "consecutive" | "combinations";
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "repeat";
            max?: number;
            min: number;
            /** @enum {string} */
            mode?: "greedy" | "lazy";
        };
        /** @description Keeps a match of which a model finds the instruction true. */
        PlanInputSemanticNode: {
            child: components["schemas"]["PlanInputNode"];
            execution?: {
                cache?: boolean;
                /** @enum {string} */
                onUnavailable?: "error" | "reject";
                /** @description For one call. */
                timeout?: components["schemas"]["PlanInputDuration"];
                /** @description timeout, in milliseconds. */
                timeoutMs?: number;
            };
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            input: string[];
            instruction: string;
            /** @enum {string} */
            kind: "semantic";
            matchThreshold: number;
            refs: string[];
            rejectThreshold: number;
            /** @enum {string} */
            uncertain?: "escalate" | "match" | "reject";
        };
        /** @description A match of each child, in order. */
        PlanInputSequenceNode: {
            children: components["schemas"]["PlanInputNode"][];
            /** @enum {string} */
            contiguity?: "followedBy" | "followedByAny" | "next";
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "sequence";
        };
        PlanInputSessionWindow: {
            /** @description The longest pause within a session. */
            gap?: components["schemas"]["PlanInputDuration"];
            /** @description gap, in milliseconds. */
            gapMs?: number;
            /** @enum {string} */
            type: "session";
        };
        PlanInputSlidingWindow: {
            /** @description Its length. */
            size?: components["schemas"]["PlanInputDuration"];
            /** @description size, in milliseconds. */
            sizeMs?: number;
            /** @enum {string} */
            type: "within" | "sliding";
        };
        /** @description Keeps a match in which a field has changed in this way. */
        PlanInputStateNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @enum {string} */
            comparator?: "eq" | "neq" | "gt" | "gte" | "lt" | "lte";
            /** @description A CEL expression over data and event. */
            expr?: string;
            /** @description For stableFor. */
            for?: components["schemas"]["PlanInputDuration"];
            /** @description for, in milliseconds. */
            forMs?: number;
            from?: string | number | boolean | null;
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "state";
            /** @enum {string} */
            op: "changed" | "changedFrom" | "increasedBy" | "decreasedBy" | "delta" | "percentChange" | "crossesAbove" | "crossesBelow" | "stableFor";
            /** @description A path into the event's data, such as user.login. */
            path?: string;
            /** @description The id of a clause. */
            ref: string;
            to?: string | number | boolean | null;
            value?: number;
        };
        /** @description Who is woken. */
        PlanInputTarget: {
            id?: string;
            /** @description A CEL expression over the match. Each ref is its last event, and all.REF the list of its events. */
            idFrom?: string;
            kind: string;
            /** @description Where wakes go. */
            runtime: string;
        };
        /** @description The child's match, with at least so many ref events. */
        PlanInputThresholdNode: {
            atLeast?: number | string;
            /** @description What a definition calls an atLeast that is an expression. */
            atLeastFrom?: string;
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "threshold";
            /** @description The id of a clause. */
            ref: string;
        };
        PlanInputTumblingWindow: {
            /** @description Shifts the starts from the Unix epoch. */
            offset?: components["schemas"]["PlanInputDuration"];
            /** @description offset, in milliseconds. */
            offsetMs?: number;
            /** @description Its length. */
            size?: components["schemas"]["PlanInputDuration"];
            /** @description size, in milliseconds. */
            sizeMs?: number;
            /** @enum {string} */
            type: "tumbling";
        };
        /** @description Keeps a match whose ref is no later than its beforeRef. */
        PlanInputUntilNode: {
            /** @description The id of a clause. */
            beforeRef: string;
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "until";
            /** @description The id of a clause. */
            ref: string;
        };
        PlanInputValue: components["schemas"]["PlanInputLiteralValue"] | components["schemas"]["PlanInputFieldValue"] | components["schemas"]["PlanInputOccurredAtValue"] | components["schemas"]["PlanInputArithmeticValue"];
        PlanInputWindow: components["schemas"]["PlanInputSlidingWindow"] | components["schemas"]["PlanInputTumblingWindow"] | components["schemas"]["PlanInputHoppingWindow"] | components["schemas"]["PlanInputSessionWindow"] | components["schemas"]["PlanInputCountWindow"];
        /** @description Keeps a match that fits a window. */
        PlanInputWindowNode: {
            child: components["schemas"]["PlanInputNode"];
            /** @description A label. On a child of an anyOf at the root, it is the wake's outcome. */
            id?: string;
            /** @enum {string} */
            kind: "window";
            window: components["schemas"]["PlanInputWindow"];
        };
        PlanLifecycle: {
            completeOnGoal: boolean;
            /** Format: int64 */
            cooldownMs: number;
            cooldownScope: string;
            /** Format: date-time */
            expiresAt?: string;
            /** Format: date-time */
            leaseUntil?: string;
            /** Format: int64 */
            maxFirings?: number;
            oneShot: boolean;
            wakeOnExpiry: boolean;
            /** Format: int64 */
            wakesPerHour: number;
        };
        PlanMeasure: {
            expression: components["schemas"]["PlanExpression"] | null;
            key: string;
        };
        PlanNode: {
            after?: string;
            afterRef?: string;
            /** Format: int64 */
            atLeast?: number;
            atLeastFrom?: string;
            before?: string;
            beforeRef?: string;
            child?: components["schemas"]["PlanNode"];
            children?: components["schemas"]["PlanNode"][] | null;
            comparator?: string;
            contiguity?: string;
            dateRange?: components["schemas"]["PlanDateRange"];
            dates?: string[] | null;
            dayOfMonth?: number[] | null;
            execution?: components["schemas"]["PlanSemanticExecution"];
            expectedType?: string;
            expr?: string;
            flags?: string;
            /** Format: int64 */
            forMs?: number;
            forbidden?: components["schemas"]["PlanNode"];
            from?: unknown;
            function?: string;
            id?: string;
            if?: string;
            input?: string[] | null;
            instruction?: string;
            kind: string;
            left?: components["schemas"]["PlanExpression"];
            lower?: unknown;
            /** Format: double */
            matchThreshold?: number | null;
            /** Format: int64 */
            max?: number;
            /** Format: int64 */
            min?: number | null;
            mode?: string;
            /** Format: int64 */
            nth?: number | null;
            op?: string;
            path?: string;
            /** Format: int64 */
            perMs?: number;
            /** Format: double */
            percentile?: number | null;
            ref?: string;
            refs?: string[] | null;
            /** Format: double */
            rejectThreshold?: number | null;
            right?: components["schemas"]["PlanExpression"];
            timezone?: string;
            to?: unknown;
            uncertain?: string;
            until?: string;
            untilLocalTime?: string;
            upper?: unknown;
            value?: unknown;
            values?: unknown[] | null;
            weekdays?: number[] | null;
            window?: components["schemas"]["PlanWindow"];
            /** Format: int64 */
            withinMs?: number;
        };
        PlanPattern: {
            execution: components["schemas"]["PlanExecution"];
            partitionBy: components["schemas"]["PlanDimension"][] | null;
            root: components["schemas"]["PlanNode"] | null;
            selection: components["schemas"]["PlanSelection"];
            version: string;
        };
        PlanPredicate: {
            flags?: string;
            op: string;
            path: string;
            value: unknown;
        };
        PlanProblem: {
            code: string;
            /** Format: int64 */
            column?: number;
            /** Format: int64 */
            line?: number;
            message: string;
            pointer: string;
        };
        PlanProjection: {
            expr?: string;
            key: string;
            path?: string;
            ref: string;
        };
        PlanSelection: {
            afterMatch: string | {
                kind?: string;
                ref?: string;
            };
            /** Format: int64 */
            maxMatchesPerEvent?: number;
            overlap: string;
        };
        PlanSemanticExecution: {
            cache: boolean;
            onUnavailable: string;
            /** Format: int64 */
            timeoutMs: number;
        };
        PlanTarget: {
            id?: string;
            idFrom?: string;
            kind: string;
            runtime: string;
        };
        PlanWindow: {
            /** Format: int64 */
            gapMs?: number;
            /** Format: int64 */
            hopMs?: number;
            /** Format: int64 */
            offsetMs?: number | null;
            /** Format: int64 */
            size?: number;
            /** Format: int64 */
            sizeMs?: number;
            type: string;
        };
        Probe: {
            /** @description The paths whose job has run. */
            arrived: string[] | null;
            /** @description subscriber and, on AWS, each subscription of the scope, whose health is renewed. An operator there also gets sweep and schedule. */
            paths: string[] | null;
            probeId: string;
        };
        Problem: {
            /** @description What went wrong, and how to put it right. */
            detail: string;
            errors?: components["schemas"]["FieldError"][] | null;
            /** Format: int64 */
            status: number;
            title: string;
            type: string;
        };
        QuotaLimits: {
            /**
             * Format: int64
             * @description Events that are posted, or delivered by a webhook.
             */
            eventsPerSecond?: number;
            /**
             * Format: int64
             * @description Calls for semantic nodes and the agenda's agent, in a day of UTC.
             */
            modelCallsPerDay?: number;
            /**
             * Format: int64
             * @description Requests with a token, other than the operator's.
             */
            requestsPerSecond?: number;
            /**
             * Format: int64
             * @description Triggers that are active or paused.
             */
            triggers?: number;
        };
        Readiness: {
            ready: boolean;
        };
        ReceiverAcknowledgement: {
            /** @description That of a verification request. */
            challenge?: string;
        };
        ReceiverReceipt: {
            /**
             * Format: int64
             * @description How many events the request held, any duplicates included.
             */
            accepted: number;
        };
        Replaying: {
            /** @description The message stays listed until the lane reaches it again. */
            id: string;
        };
        Runtime: {
            /** Format: date-time */
            createdAt: string;
            /** @description The packet has the envelope in it. */
            envelope?: boolean;
            /** @description The granted function or queue to which wakes go, in place of a url. */
            grant?: string;
            /** @description The names of its headers. Their values are never shown. */
            headerNames?: string[] | null;
            /** @description Its wakes go to a function of the program that embeds Rouse. */
            hosted?: boolean;
            name: string;
            /**
             * Format: date-time
             * @description Until when an earlier secret signs too.
             */
            overlapUntil?: string;
            owner: string;
            /** @description The operator has put it, so it gets every owner's wakes. Any other gets only its owner's. */
            shared: boolean;
            /** @description What is posted in place of the packet. */
            template?: unknown;
            /** @description It has a url and no secret, so its wakes are not signed. */
            unsigned?: boolean;
            /** Format: date-time */
            updatedAt: string;
            /** @description Where wakes are posted, with whatever may be a secret masked. */
            url?: string;
        };
        RuntimePage: {
            items: components["schemas"]["Runtime"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        RuntimeSettings: {
            /** @description Add the envelope, with its evidence, to the packet. */
            envelope?: boolean | null;
            /** @description In place of a url and a secret: the name of a Lambda function or SQS queue that has been granted to the scope. */
            grant?: string;
            /** @description Sent with each request, such as an API key. They replace all the current ones, so {} removes them. */
            headers?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @description For how long earlier secrets sign too. The default is 24 hours; 0 ends them now.
             */
            overlapMs?: number | null;
            /** @description whsec_ and then a key in base64. Leave it out to keep the current one. */
            secret?: string;
            /** @description A JSON object or array to post in place of the packet. Its strings can hold {{ CEL }} placeholders. null removes it. */
            template?: unknown;
            /** @description Where wakes are posted. Leave it out, or give it as it is shown, to keep the current one. */
            url?: string;
        };
        Source: {
            /** @description The API of a GitHub Enterprise server. */
            apiUrl?: string;
            /**
             * @description Whether the secret is the key of the body's HMAC, a token, or a password. The default is hmac with authHeader, basic with username, and otherwise bearer.
             * @enum {string}
             */
            auth?: "hmac" | "bearer" | "basic";
            /** @description The header that holds the HMAC, or a token that is not sent as Authorization: Bearer. */
            authHeader?: string;
            clampTimestamps: boolean;
            /** @description That of an MCP server on stdio. Only the operator sees it. */
            command?: string[] | null;
            /**
             * Format: date-time
             * @description Only an AWS subscription has none.
             */
            createdAt?: string;
            /** @enum {string} */
            delivery?: "webhook" | "push" | "poll";
            /**
             * @description That of the HMAC. The default is hex.
             * @enum {string}
             */
            encoding?: "hex" | "base64";
            /** @description CEL for the ID by which a second copy of an event is known. */
            eventId?: string;
            /** @description CEL for an event's name. It sees data, body and headers, whose names are in lower case. The default is the source's name. */
            eventName?: string;
            /** @description The only GitHub events that the source is to offer. The default is all. */
            events?: string[] | null;
            /**
             * @description That of the HMAC. The default is sha256.
             * @enum {string}
             */
            hash?: "sha1" | "sha256" | "sha384" | "sha512";
            /** @description That of an MCP server or a polled source, or of an AWS subscription when a deadline last waited for it. */
            health?: components["schemas"]["SourceHealth"];
            /** @description The program that embeds Rouse has connected this MCP server. */
            hosted?: boolean;
            /**
             * Format: int64
             * @description How often to poll. The default is 30 seconds for GitHub, and a minute for a url.
             */
            intervalMs?: number;
            /** @enum {string} */
            kind: "alertmanager" | "github" | "gitlab" | "linear" | "pagerduty" | "sentry" | "shopify" | "slack" | "sns" | "standard-webhooks" | "stripe" | "twilio" | "webhook" | "http" | "mcp" | "aws";
            /** @description The last event that the source's URL has accepted. */
            lastEvent?: components["schemas"]["SourceLastEvent"];
            name: string;
            /**
             * Format: date-time
             * @description Until when an earlier secret is accepted too.
             */
            overlapUntil?: string;
            owner: string;
            /** @description What comes before the HMAC or the token in that header, such as sha256=. */
            prefix?: string;
            /** @description The ARN of the queue through which a deployment's subscription, of the kind aws, is read. */
            queue?: string;
            /** @description Why deliveries were refused: the last 10 causes, the latest first. */
            refusals?: components["schemas"]["SourceRefusal"][] | null;
            /** @description The GitHub repositories to poll with token, each as OWNER/NAME. */
            repositories?: string[] | null;
            /** @description CEL for a list, each item of which is the data of one event. Without it, the whole body is. */
            split?: string;
            /** @description CEL for the time at which an event happened. The default is its arrival. */
            timestamp?: string;
            /** @description The one SNS topic whose messages are accepted. Until it is set, none are. */
            topicArn?: string;
            /** Format: date-time */
            updatedAt?: string;
            /** @description Where a webhook's sender posts, which stays the same until the source is deleted; or else the MCP server's or the polled address, without its query. */
            url?: string;
            /** @description That of basic authentication. By default, any will do. */
            username?: string;
        };
        SourceHealth: {
            /** Format: int64 */
            eventTypes: number;
            /** @description Why it is not healthy, or else why an event was last rejected, or a subscription's notice. */
            lastError?: string;
            /** Format: date-time */
            lastSuccessAt?: string;
            /** Format: int64 */
            rejectedEvents?: number;
            /**
             * @description The worst among its catalogue and its subscriptions. no_events is a server without MCP Events.
             * @enum {string}
             */
            status: "healthy" | "failing" | "stopped" | "no_events";
            /**
             * Format: int64
             * @description Up to the first 1,000, which are all that this sums up.
             */
            subscriptions: number;
        };
        SourceLastEvent: {
            eventId?: string;
            name: string;
            /** Format: date-time */
            receivedAt: string;
            /** @description What could not be read of it. */
            unread?: string;
        };
        SourceMapping: {
            /** @description CEL for the ID by which a second copy of an event is known. */
            eventId?: string;
            /** @description CEL for an event's name. It sees data, body and headers, whose names are in lower case. The default is the source's name. */
            eventName?: string;
            /** @description CEL for a list, each item of which is the data of one event. Without it, the whole body is. */
            split?: string;
            /** @description CEL for the time at which an event happened. The default is its arrival. */
            timestamp?: string;
        };
        SourcePage: {
            items: components["schemas"]["Source"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        SourcePreview: {
            /**
             * Format: int64
             * @description How many events there would be.
             */
            count: number;
            /** @description The first 10. */
            events: components["schemas"]["SourcePreviewEvent"][] | null;
            mapping: components["schemas"]["SourceMapping"];
        };
        SourcePreviewEvent: {
            data: unknown;
            eventId?: string;
            name: string;
            /** Format: date-time */
            timestamp?: string;
            /** @description What could not be read of it. */
            unread?: string;
        };
        SourceRefusal: {
            cause: string;
            /**
             * Format: int64
             * @description The least that there have been. Of a flood, only one a minute is counted.
             */
            count: number;
            /** Format: date-time */
            firstAt: string;
            /** Format: date-time */
            lastAt: string;
        };
        SourceSample: {
            /** @description What the sender posts. */
            body: string;
            headers?: {
                [key: string]: string;
            };
            /** @description Leave it out to have one suggested. */
            mapping?: components["schemas"]["SourceMapping"];
            /** @description The source's name, which an event has if it gets no other. */
            source?: string;
        };
        SourceSettings: {
            /** @description The API of a GitHub Enterprise server. */
            apiUrl?: string;
            /**
             * @description Whether the secret is the key of the body's HMAC, a token, or a password. The default is hmac with authHeader, basic with username, and otherwise bearer.
             * @enum {string}
             */
            auth?: "hmac" | "bearer" | "basic";
            /** @description The header that holds the HMAC, or a token that is not sent as Authorization: Bearer. */
            authHeader?: string;
            /** @description Pull a timestamp that is ahead of its event's arrival back to it. */
            clampTimestamps?: boolean;
            /** @description An MCP server on stdio, and its arguments. It is for the operator of a local service. */
            command?: string[] | null;
            /**
             * @description The only way in which to take an MCP server's events. The default is the best that works.
             * @enum {string}
             */
            delivery?: "webhook" | "push" | "poll";
            /**
             * @description That of the HMAC. The default is hex.
             * @enum {string}
             */
            encoding?: "hex" | "base64";
            /** @description Variables for the command. */
            env?: {
                [key: string]: string;
            };
            /** @description CEL for the ID by which a second copy of an event is known. */
            eventId?: string;
            /** @description CEL for an event's name. It sees data, body and headers, whose names are in lower case. The default is the source's name. */
            eventName?: string;
            /** @description The only GitHub events that the source is to offer. The default is all. */
            events?: string[] | null;
            /**
             * @description That of the HMAC. The default is sha256.
             * @enum {string}
             */
            hash?: "sha1" | "sha256" | "sha384" | "sha512";
            /** @description Headers for a polled url. Left out, those of the same url are kept; {} removes them. */
            headers?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @description How often to poll. The default is 30 seconds for GitHub, and a minute for a url.
             */
            intervalMs?: number;
            /** @enum {string} */
            kind: "alertmanager" | "github" | "gitlab" | "linear" | "pagerduty" | "sentry" | "shopify" | "slack" | "sns" | "standard-webhooks" | "stripe" | "twilio" | "webhook" | "http" | "mcp";
            /** @description Client credentials for url. */
            oauth?: components["schemas"]["UpstreamOAuth"];
            /**
             * Format: int64
             * @description For how long earlier secrets are accepted too. The default is 24 hours; 0 ends them now.
             */
            overlapMs?: number | null;
            /** @description What comes before the HMAC or the token in that header, such as sha256=. */
            prefix?: string;
            /** @description The GitHub repositories to poll with token, each as OWNER/NAME. */
            repositories?: string[] | null;
            /** @description What the sender signs with. Leave it out to keep the current one. */
            secret?: string;
            /** @description CEL for a list, each item of which is the data of one event. Without it, the whole body is. */
            split?: string;
            /** @description CEL for the time at which an event happened. The default is its arrival. */
            timestamp?: string;
            /** @description A bearer token for url, or a GitHub token. With neither token nor oauth, those of the same url are kept; an empty token removes them. */
            token?: string | null;
            /** @description The one SNS topic whose messages are accepted. Until it is set, none are. */
            topicArn?: string;
            /** @description An MCP server's Streamable HTTP endpoint, or the address to poll. Given as it is shown, it keeps its hidden query; a final ? removes that. */
            url?: string;
            /** @description That of basic authentication. By default, any will do. */
            username?: string;
        };
        Status: {
            /** @description Set for a customer of this application, who may use no other routes than its own. */
            app?: string;
            /** @description For the operator only. */
            backlog?: components["schemas"]["Backlog"];
            /**
             * Format: date-time
             * @description How far the scope's event log reaches; null if it is empty.
             */
            loggedThrough: string | null;
            /** @description The triggers that have dropped an event or a match in the last 7 days, if any. */
            losses?: components["schemas"]["TriggerLosses"];
            operator: boolean;
            owner: string;
            /**
             * Format: int64
             * @description The scope's parked messages, counted up to 1,000. For the operator only.
             */
            parked?: number;
            scope: string;
            /**
             * Format: date-time
             * @description The service's clock.
             */
            time: string;
            /** @description The address at which senders reach the service. */
            url: string;
            version: string;
            wakes: components["schemas"]["WakeBacklog"];
        };
        TriggerApplied: {
            /** @enum {string} */
            action: "create" | "update" | "none";
            connectionIds: string[] | null;
            /** @description That of the derived event. */
            contract?: components["schemas"]["PlanContract"];
            /** Format: date-time */
            createdAt: string;
            definition: components["schemas"]["PlanDefinition"] | null;
            description?: string;
            /** @description The runs that the update has ended, if any. */
            discarded?: components["schemas"]["TriggerDiscarded"];
            /**
             * Format: int64
             * @description How often it has fired. An update that discards runs starts the count again.
             */
            firings: number;
            /** @description The group in which it was applied, if it was. */
            group?: string;
            /** @description The update matches what the last version did, and takes over its runs, deadlines and count of firings. */
            keepsRuns?: boolean;
            /** Format: date-time */
            lastFiredAt?: string;
            owner: string;
            /** @description The last change is queued. It takes effect before any event that was accepted after it. */
            pending: boolean;
            /** @description The definition that the trigger had, unless it is new. */
            previous?: components["schemas"]["PlanDefinition"];
            /** @description The condition in plain words, defaults included. */
            sentence: string;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            suspension?: components["schemas"]["TriggerSuspension"];
            triggerId: string;
            /** @description The trigger had this definition already. */
            unchanged?: boolean;
            /** Format: date-time */
            updatedAt: string;
            version: string;
            warnings: components["schemas"]["PlanProblem"][] | null;
        };
        TriggerChanged: {
            /** Format: date-time */
            createdAt: string;
            description?: string;
            /** @description The runs that the change has ended, if any. */
            discarded?: components["schemas"]["TriggerDiscarded"];
            /**
             * Format: int64
             * @description How often it has fired. An update that discards runs starts the count again.
             */
            firings: number;
            /** @description The group in which it was applied, if it was. */
            group?: string;
            /** Format: date-time */
            lastFiredAt?: string;
            owner: string;
            /** @description The last change is queued. It takes effect before any event that was accepted after it. */
            pending: boolean;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            suspension?: components["schemas"]["TriggerSuspension"];
            triggerId: string;
            /** Format: date-time */
            updatedAt: string;
            version: string;
        };
        TriggerDeadline: {
            /** @description That of the match's last event. */
            eventId: string;
            /** Format: date-time */
            firesAt: string;
            partitionKey?: string;
        };
        TriggerDetail: {
            /** Format: date-time */
            createdAt: string;
            definition: components["schemas"]["PlanDefinition"] | null;
            description?: string;
            /**
             * Format: int64
             * @description How often it has fired. An update that discards runs starts the count again.
             */
            firings: number;
            /** @description The group in which it was applied, if it was. */
            group?: string;
            /** Format: date-time */
            lastFiredAt?: string;
            notices: components["schemas"]["InsightNotice"][] | null;
            owner: string;
            /** @description The last change is queued. It takes effect before any event that was accepted after it. */
            pending: boolean;
            /** @description Near misses, and matches that ended without firing. Left out until this version has taken effect. */
            recent?: components["schemas"]["InsightRecent"];
            /** @description The condition in plain words, defaults included. */
            sentence: string;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            suspension?: components["schemas"]["TriggerSuspension"];
            triggerId: string;
            /** Format: date-time */
            updatedAt: string;
            version: string;
            waitingFor: components["schemas"]["InsightWaiting"];
        };
        TriggerDiscarded: {
            /** @description There were too many to count them all. */
            atLeast?: boolean;
            /**
             * Format: int64
             * @description How many of them would have fired with no further event.
             */
            deadlineCount: number;
            /** @description The first 100 of those, soonest first. */
            deadlines: components["schemas"]["TriggerDeadline"][] | null;
            /**
             * Format: int64
             * @description The matches that were under way, those with a deadline included.
             */
            runs: number;
            text: string;
        };
        TriggerLosses: {
            /** @description The last loss of up to 10 of them, newest first. */
            latest: components["schemas"]["TriggerstoreLoss"][] | null;
            /**
             * Format: int64
             * @description How many triggers have had one, counted up to 1,000.
             */
            triggers: number;
        };
        TriggerOutlook: {
            /** @description Up to 8: those whose timers are due first, and then others by ID. */
            items: components["schemas"]["TriggerProspect"][] | null;
        };
        TriggerPartition: {
            /** @description Up to 5, complete ones first. */
            matches: components["schemas"]["InsightMatch"][] | null;
            partitionKey?: string;
        };
        TriggerPartitionPage: {
            items: components["schemas"]["TriggerPartition"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        TriggerPlanned: {
            connectionIds: string[] | null;
            /** @description That of the derived event. */
            contract?: components["schemas"]["PlanContract"];
            definition: components["schemas"]["PlanDefinition"] | null;
            /** @description The condition in plain words, defaults included. */
            sentence: string;
            warnings: components["schemas"]["PlanProblem"][] | null;
        };
        TriggerProspect: {
            /** Format: date-time */
            createdAt: string;
            definition: components["schemas"]["PlanDefinition"] | null;
            description?: string;
            /**
             * Format: int64
             * @description How often it has fired. An update that discards runs starts the count again.
             */
            firings: number;
            /** @description The group in which it was applied, if it was. */
            group?: string;
            /** Format: date-time */
            lastFiredAt?: string;
            owner: string;
            /** @description The last change is queued. It takes effect before any event that was accepted after it. */
            pending: boolean;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            suspension?: components["schemas"]["TriggerSuspension"];
            triggerId: string;
            /** Format: date-time */
            updatedAt: string;
            version: string;
            waitingFor: components["schemas"]["InsightWaiting"];
        };
        TriggerSaved: {
            connectionIds: string[] | null;
            /** @description That of the derived event. */
            contract?: components["schemas"]["PlanContract"];
            /** Format: date-time */
            createdAt: string;
            definition: components["schemas"]["PlanDefinition"] | null;
            description?: string;
            /** @description The runs that the update has ended, if any. */
            discarded?: components["schemas"]["TriggerDiscarded"];
            /**
             * Format: int64
             * @description How often it has fired. An update that discards runs starts the count again.
             */
            firings: number;
            /** @description The group in which it was applied, if it was. */
            group?: string;
            /** @description The update matches what the last version did, and takes over its runs, deadlines and count of firings. */
            keepsRuns?: boolean;
            /** Format: date-time */
            lastFiredAt?: string;
            owner: string;
            /** @description The last change is queued. It takes effect before any event that was accepted after it. */
            pending: boolean;
            /** @description The condition in plain words, defaults included. */
            sentence: string;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            suspension?: components["schemas"]["TriggerSuspension"];
            triggerId: string;
            /** @description The trigger had this definition already. */
            unchanged?: boolean;
            /** Format: date-time */
            updatedAt: string;
            version: string;
            warnings: components["schemas"]["PlanProblem"][] | null;
        };
        TriggerSummary: {
            /** Format: date-time */
            createdAt: string;
            description?: string;
            /**
             * Format: int64
             * @description How often it has fired. An update that discards runs starts the count again.
             */
            firings: number;
            /** @description The group in which it was applied, if it was. */
            group?: string;
            /** Format: date-time */
            lastFiredAt?: string;
            owner: string;
            /** @description The last change is queued. It takes effect before any event that was accepted after it. */
            pending: boolean;
            /** @enum {string} */
            status: "active" | "paused" | "completed" | "expired" | "deleted";
            suspension?: components["schemas"]["TriggerSuspension"];
            triggerId: string;
            /** Format: date-time */
            updatedAt: string;
            version: string;
        };
        TriggerSummaryPage: {
            items: components["schemas"]["TriggerSummary"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        TriggerSuspension: {
            /**
             * Format: date-time
             * @description How far the trigger has come.
             */
            at: string;
            detail?: string;
            /** @enum {string} */
            reason: "catching_up" | "waiting_for_source" | "waiting_for_verdict" | "waiting_for_producer" | "failed";
            /** Format: date-time */
            retryAt?: string;
        };
        TriggerVersion: {
            definition: components["schemas"]["PlanDefinition"] | null;
            sentence: string;
            version: string;
        };
        TriggerVersionPage: {
            items: components["schemas"]["TriggerVersion"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        TriggerstoreFiring: {
            /** @description The aggregates that are not exact. */
            estimates?: components["schemas"]["CoreEstimate"][] | null;
            /** Format: int64 */
            eventCount: number;
            /** @description The last 50 of the match's events, in stream order. */
            eventIds: string[] | null;
            /** Format: date-time */
            firedAt: string;
            gaps?: components["schemas"]["WakeEnvelopeGap"][] | null;
            matchId: string;
            measures?: unknown;
            /** @description The branch that matched if the root is an anyOf, or else matched. */
            outcome?: string;
            partitionKey: string | null;
            version: string;
            wakeId?: string;
        };
        TriggerstoreFiringPage: {
            items: components["schemas"]["TriggerstoreFiring"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        TriggerstoreLoss: {
            /** Format: date-time */
            at: string;
            /** @description That of the latest notice of a loss. */
            code: string;
            /**
             * Format: int64
             * @description How many notices with that code the trigger has had.
             */
            count: number;
            owner: string;
            triggerId: string;
        };
        UpstreamOAuth: {
            clientId: string;
            clientSecret: string;
            /** @description Sent as the resource parameter, for an issuer that binds tokens to one. */
            resource?: string;
            scopes?: string[] | null;
            tokenUrl: string;
        };
        Wake: {
            /** Format: int64 */
            attemptCount: number;
            /** @description The last 20, oldest first. */
            attempts: components["schemas"]["WakeAttempt"][] | null;
            /**
             * Format: date-time
             * @description When the runtime last accepted it.
             */
            deliveredAt: string | null;
            /** @description The wake is a dead letter because it was discarded while held. */
            discarded?: boolean;
            /**
             * Format: date-time
             * @description When the trigger fired, even if Rouse was down at the time.
             */
            dueAt: string;
            /** @description Why a held wake waits, and what its owner can do. */
            heldBecause?: string;
            matchId: string;
            /**
             * Format: date-time
             * @description When a failed attempt is to be repeated.
             */
            nextAttemptAt: string | null;
            owner: string;
            runtimeReceiptId: string | null;
            /**
             * Format: date-time
             * @description When the first attempt began.
             */
            sentAt: string | null;
            /** @enum {string} */
            status: "queued" | "held" | "delivered" | "dead_letter";
            target: components["schemas"]["PlanTarget"];
            triggerId: string;
            wakeId: string;
        };
        WakeAckRequest: {
            /** @description It may be left out only for a wake of the runtime rouse-wait, which needs no claim. */
            leaseToken?: string;
            /** @description The claimant's own name for the delivery. One is made if it is left out. */
            runtimeReceiptId?: string;
        };
        WakeAttempt: {
            /** Format: date-time */
            at: string;
            /** Format: int64 */
            durationMs: number;
            /** @description Why the attempt failed. One that succeeded has none. */
            error?: string;
            /** Format: int64 */
            httpStatus?: number;
            /** @description The start of the response's body. */
            response?: string;
            /** @enum {string} */
            via: "webhook" | "grant" | "claim" | "host";
        };
        WakeBacklog: {
            /**
             * Format: int64
             * @description Without those that were discarded. Counted up to 10,000.
             */
            deadLetters: number;
            /**
             * Format: int64
             * @description Those of the queued that wait for a retry.
             */
            failing?: number;
            /**
             * Format: int64
             * @description Those past their trigger's wake budget. Counted up to 10,000.
             */
            held: number;
            /**
             * Format: int64
             * @description Counted up to 10,000.
             */
            queued: number;
        };
        WakeBatch: {
            /** @description Whether more may remain. If so, call again with nextCursor. */
            more: boolean;
            nextCursor: string | null;
            wakeIds: string[] | null;
        };
        WakeClaim: {
            envelope: components["schemas"]["WakeEnvelope"];
            /** Format: date-time */
            leaseExpiresAt: string;
            /**
             * Format: int64
             * @description How long it lasts from now. Renew it well before that.
             */
            leaseMs: number;
            leaseToken: string;
            wakeId: string;
        };
        WakeClaimRequest: {
            /** @description A runtime that has no address. Leave it out for any such runtime but rouse-wait and those of rouse setup. */
            runtime?: string;
            /** @description Only the wakes for this target, written as ID, KIND/ID or RUNTIME/KIND/ID. */
            target?: string;
            /** @description With runtime, it makes target the ID of one target of this kind. Such a claim is as quick however many other wakes wait. */
            targetKind?: string;
            /** @description Only this trigger's wakes, even if another's are ahead of them for their target. */
            triggerId?: string;
            /**
             * Format: int64
             * @description How long to wait while no wake is ready. More than 25,000 counts as that.
             */
            waitMs?: number;
        };
        WakeEnvelope: {
            activationVersion: string;
            attempts: components["schemas"]["WakeAttempt"][] | null;
            continuation: components["schemas"]["PlanContinuation"] | null;
            evidence: components["schemas"]["WakeEnvelopeEvent"][] | null;
            match: components["schemas"]["WakeEnvelopeMatch"];
            /** @description How the wait ended: timeout, the branch that matched if the root is an anyOf, or else matched. */
            outcome: string;
            target: components["schemas"]["PlanTarget"];
            /** @description The W3C trace context of the last event that came with one. */
            traceparent?: string;
            tracestate?: string;
            trigger: components["schemas"]["WakeEnvelopeTrigger"];
            trust: components["schemas"]["WakeEnvelopeTrust"];
            wake: components["schemas"]["WakeEnvelopeWake"];
        };
        WakeEnvelopeEvent: {
            /** @description What the sender said outside the data. It is as untrusted, and is given only with it. */
            attributes?: unknown;
            clauseId: string;
            /** @description Untrusted: it comes from outside. */
            data?: unknown;
            /** @description The data did not fit this answer. Get the wake again, with this event's index as dataFrom. */
            dataOmitted?: boolean;
            eventId: string;
            eventName: string;
            /** @description The events behind a derived one. */
            lineage?: components["schemas"]["EventlogLineage"];
            /** Format: date-time */
            occurredAt: string;
            /** @description SHA-256 of data as canonical JSON; null if the event had left the log. */
            payloadHash: string | null;
            /** Format: date-time */
            receivedAt: string;
            serverId: string | null;
            /** @description The clause names a source, but the operator posted this event, or one that it was derived from, in that source's place. */
            test?: boolean;
            traceId: string;
        };
        WakeEnvelopeGap: {
            /** Format: date-time */
            from: string;
            reason: string;
            /** @description Null where the events could be from any source. */
            serverId: string | null;
            /** Format: date-time */
            to: string;
        };
        WakeEnvelopeMatch: {
            /** @description The aggregates that are not exact, since they cover too many values. */
            estimates?: components["schemas"]["CoreEstimate"][] | null;
            /**
             * Format: int64
             * @description If it is more than the evidence has, list the wake's events.
             */
            eventCount: number;
            /** @description Spans in which events may have gone unseen, or in which a limit dropped events or matches. */
            gaps?: components["schemas"]["WakeEnvelopeGap"][] | null;
            matchId: string;
            /** @description An object with a scalar or null for each measure. */
            measures?: unknown;
            /** @description Says in words that the trigger has expired, if it has. */
            note?: string;
            /** Format: date-time */
            openedAt: string;
            partitionKey: string | null;
            /**
             * @description matched, then fired once the wake is delivered; expired if the condition never came true.
             * @enum {string}
             */
            status: "matched" | "fired" | "expired";
            /** Format: date-time */
            updatedAt: string;
        };
        WakeEnvelopeTrigger: {
            description: string | null;
            lifecycle: unknown;
            pattern: unknown;
            triggerId: string;
            version: string;
        };
        WakeEnvelopeTrust: {
            continuation: string;
            evidence: string;
        };
        WakeEnvelopeWake: {
            /** @description Why a held wake waits, and what its owner can do. */
            heldBecause?: string;
            /** Format: date-time */
            matchedAt: string;
            /**
             * Format: date-time
             * @description When a failed attempt is to be repeated.
             */
            nextAttemptAt?: string | null;
            runtimeReceiptId: string | null;
            /** @enum {string} */
            status: "queued" | "held" | "delivered" | "dead_letter";
            /** @description The earlier wake for the same target that must go first. */
            waitsFor?: string;
            wakeId: string;
        };
        WakeEventPage: {
            /**
             * Format: int64
             * @description How many events the match has.
             */
            eventCount: number;
            /** @description Some of the events have left the log, and cannot be listed. */
            incomplete?: boolean;
            items: components["schemas"]["WakeEnvelopeEvent"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        WakeEventRef: {
            event_id: string;
            event_name: string;
            server_id: string | null;
            test?: boolean;
            trace_id: string;
        };
        WakeFailRequest: {
            /** @description What went wrong. Its start is kept with the attempt. */
            error?: string;
            leaseToken: string;
            /** @description The agent could not be reached, so the wake is retried for days, like one whose webhook is down. */
            unavailable?: boolean;
        };
        WakeFeed: {
            /** @description Pass as cursor to get the wakes after these, now or later. */
            cursor: string;
            items: components["schemas"]["Wake"][] | null;
            /** @description Whether there may be more already. */
            more: boolean;
        };
        WakeHeldRequest: {
            /** @description The nextCursor of the call before. */
            cursor?: string;
            runtime?: string;
            /**
             * Format: date-time
             * @description Leave out wakes that were due before this.
             */
            since?: string;
            triggerId?: string;
            /** @description Only this wake. It excludes the other fields. */
            wakeId?: string;
        };
        WakeLease: {
            /** Format: date-time */
            leaseExpiresAt: string;
            /**
             * Format: int64
             * @description How long it lasts from now. Renew it well before that.
             */
            leaseMs: number;
            leaseToken: string;
        };
        WakeLeaseRequest: {
            leaseToken: string;
        };
        WakePacket: {
            /** @description The continuation's context, if it has one. */
            context?: unknown;
            correlation_id: string;
            /** @description The whole wake with its evidence, if the runtime asks for it. */
            envelope?: components["schemas"]["WakeEnvelope"];
            expired?: boolean;
            /** Format: date-time */
            matched_at: string;
            /** @description How the wait ended: timeout, the branch that matched if the root is an anyOf, or else matched. */
            outcome: string;
            owner?: string;
            scope?: string;
            source_event_refs: components["schemas"]["WakeEventRef"][] | null;
            target: components["schemas"]["PlanTarget"];
            text: string;
            /** @description The W3C trace context of the last event that came with one. */
            traceparent?: string;
            tracestate?: string;
            trigger_id: string;
            trigger_match_id: string;
            trigger_version: string;
            version: string;
            wake_id: string;
        };
        WakePage: {
            items: components["schemas"]["Wake"][] | null;
            /** @description Pass as cursor to get the next page; null on the last. */
            nextCursor: string | null;
        };
        WakeRedeliverRequest: {
            /** @description The nextCursor of the call before. */
            cursor?: string;
            runtime?: string;
            /**
             * Format: date-time
             * @description Leave out wakes that were due before this.
             */
            since?: string;
            triggerId?: string;
        };
        WakeRetryRequest: {
            /** @description The nextCursor of the call before. */
            cursor?: string;
            runtime?: string;
            /**
             * Format: date-time
             * @description Leave out wakes that were due before this.
             */
            since?: string;
            triggerId?: string;
            /** @description Only this wake. It excludes the other fields. */
            wakeId?: string;
        };
        EarthquakeAlert: {
            alertId: string;
            /** @description The model's, once it has given one. */
            assessment?: string;
            /** Format: date-time */
            at: string;
            /**
             * Format: date-time
             * @description When its summary last changed. The assessment may be older.
             */
            correctedAt?: string;
            earthquakes: components["schemas"]["EarthquakeSketch"][] | null;
            /** @enum {string} */
            kind: "swarm" | "aftershocks" | "quiet";
            /** @description What happened, as code puts it. It quotes place names, which are untrusted. */
            summary: string;
            /** @description The feed is not being read, so the quiet may be only its own. */
            unconfirmed?: boolean;
            /** @description The feed has been corrected, and the pattern no longer holds. */
            withdrawn?: boolean;
            /** @description The model's name, or rules. */
            writer: string;
        };
        EarthquakeAlertList: {
            alerts: components["schemas"]["EarthquakeAlert"][] | null;
            nextCursor?: string;
        };
        EarthquakeBriefingReceipt: {
            eventId: string;
            triggered: boolean;
        };
        EarthquakeBriefingRequest: {
            reason?: string;
        };
        EarthquakeChoices: {
            /** @description The default is true. */
            active?: boolean | null;
            alerts?: components["schemas"]["EarthquakePatterns"];
            /** @description The agent's system prompt. */
            briefingPrompt: string;
            /**
             * Format: int64
             * @description The hours between briefings. The default is 24.
             */
            briefingSchedule?: number | null;
            /** @description Ignored. */
            createdAt?: string;
            /** @description If given, it must be that of the path. */
            customerId?: string;
            /** @description The default is the customerId. */
            displayName?: string;
            /**
             * Format: int64
             * @description Ignored.
             */
            revision?: number;
            subscriptionParams?: components["schemas"]["QuakeFilter"];
            /** @description Ignored. */
            updatedAt?: string;
        };
        EarthquakeConfig: {
            active: boolean;
            alerts: components["schemas"]["EarthquakePatterns"];
            briefingPrompt: string;
            /**
             * Format: int64
             * @description The hours between briefings.
             */
            briefingSchedule: number;
            /** Format: date-time */
            createdAt: string;
            customerId: string;
            displayName: string;
            /**
             * Format: int64
             * @description Counts the changes. Give it as ifRevision, so that a save undoes none made elsewhere.
             */
            revision: number;
            subscriptionParams: components["schemas"]["QuakeFilter"];
            /** Format: date-time */
            updatedAt: string;
        };
        EarthquakeCorrection: {
            now: components["schemas"]["EarthquakeSketch"];
            /** @description The report that counted the quake. */
            reportId: string;
            /** @description The change, as code puts it. It quotes a place name, which is untrusted. */
            text: string;
            /** @description The quake as the customer was last told of it. */
            was: components["schemas"]["EarthquakeSketch"];
        };
        EarthquakeCustomerList: {
            customers: components["schemas"]["EarthquakeHealth"][] | null;
            nextCursor?: string;
        };
        EarthquakeDeactivation: {
            deactivated: boolean;
        };
        EarthquakeDeadLetterList: {
            deadLetters: components["schemas"]["Wake"][] | null;
            nextCursor?: string | null;
        };
        EarthquakeFeedStatus: {
            /**
             * Format: int64
             * @description How many broken features the last good poll skipped.
             */
            flaws?: number;
            /** @description Set while either feed fails. */
            lastError?: string;
            /** Format: date-time */
            lastSuccessAt?: string;
            /** @description To be shown with its quakes. */
            notice: string;
            /** @enum {string} */
            origin: "usgs" | "replay" | "generated";
        };
        EarthquakeHealth: {
            customerId: string;
            /**
             * Format: int64
             * @description Counted up to 100.
             */
            deadLetters: number;
            /** Format: date-time */
            lastReportAt?: string;
            /**
             * Format: date-time
             * @description When the agent last finished with a wake of any kind.
             */
            lastWakeAt?: string;
            modelCalls: components["schemas"]["EarthquakeUsage"];
            /** @description Set while calls to the model fail. */
            modelTrouble?: components["schemas"]["EarthquakeModelTrouble"];
            /**
             * Format: date-time
             * @description When the next scheduled briefing is due.
             */
            nextBriefingAt?: string;
            /** @description Why the config cannot be read, its triggers are not set up yet, or the model is not writing. */
            problem?: string;
            /**
             * Format: int64
             * @description Rises whenever the customer's quakes, alerts, reports or conversation change.
             */
            revision: number;
            subscriptions: components["schemas"]["FeedSubscription"][] | null;
        };
        EarthquakeMessage: {
            /** @description For an alert, or the correction of one. */
            alertId?: string;
            /** Format: date-time */
            at: string;
            earthquake?: components["schemas"]["EarthquakeSketch"];
            /** @enum {string} */
            kind: "quake" | "correction" | "alert" | "assessment";
            /** @description The agent has yet to assess it. */
            pending?: boolean;
            /** @enum {string} */
            role: "user" | "assistant";
            /** @description Untrusted text. */
            text: string;
            /** @description For an assessment: the model's name, or rules. */
            writer?: string;
        };
        EarthquakeMessageList: {
            /** @description At most the latest 300. */
            messages: components["schemas"]["EarthquakeMessage"][] | null;
            /**
             * Format: int64
             * @description How many earlier quakes of the period no longer fit. The next report still has them.
             */
            omittedQuakes: number;
        };
        EarthquakeModelLimit: {
            /**
             * Format: int64
             * @description With 0 rules write everything. With null the deployment's limit applies.
             */
            callsPerDay: number | null;
        };
        EarthquakeModelTrouble: {
            /** @description A briefing is being tried again. */
            briefingDelayed?: boolean;
            /** @description Why the last call failed. */
            reason: string;
            /** Format: date-time */
            since: string;
        };
        EarthquakeNotable: {
            earthquakeId: string;
            /** Format: double */
            magnitude: number | null;
            place: string;
            reason: string;
        };
        EarthquakeOverview: {
            /** @description The caller's. */
            customerId: string;
            feed: components["schemas"]["EarthquakeFeedStatus"];
            operator: boolean;
            regions: components["schemas"]["QuakeRegion"][] | null;
            /** @description To be shown wherever a region is chosen. */
            regionsNotice: string;
            /** @description To be shown wherever the flag is. */
            tsunamiNotice: string;
            /** @description The model's name, or rules. */
            writer: string;
        };
        EarthquakePatterns: {
            /** @description A quake of magnitude 6 or more, and three more in its area within a day. */
            aftershocks?: boolean;
            /** @description A day with no quake in the area of one of magnitude 6 or more. */
            quiet?: boolean;
            /** @description Five quakes in one area within six hours. */
            swarm?: boolean;
        };
        EarthquakeQuakeList: {
            /** @description Those that the next report will make to earlier ones. */
            corrections: components["schemas"]["EarthquakeCorrection"][];
            /** @description As they now stand, in order of origin, those that are withdrawn included. */
            earthquakes: components["schemas"]["EarthquakeSketch"][];
        };
        EarthquakeReport: {
            briefingPrompt: string;
            comparisonToPrevious: string;
            /** @description To quakes of earlier reports. */
            corrections?: components["schemas"]["EarthquakeCorrection"][] | null;
            customerDisplayName: string;
            customerId: string;
            /** @description All that count, in order of origin. */
            earthquakes: components["schemas"]["EarthquakeSketch"][] | null;
            /** @enum {string} */
            feed: "usgs" | "replay" | "generated";
            /** Format: date-time */
            generatedAt: string;
            geographicPatterns: string;
            notableQuakes: components["schemas"]["EarthquakeNotable"][] | null;
            /** @description To be shown with the report: where its quakes come from, and why rules wrote it, if they did. */
            notice: string;
            /** Format: date-time */
            periodEnd: string;
            /** Format: date-time */
            periodStart: string;
            reportId: string;
            /** @description Those of earthquakes that the feed has revised or withdrawn since, as they now stand. */
            revised?: components["schemas"]["EarthquakeSketch"][] | null;
            summary: string;
            /**
             * Format: int64
             * @description The quakes detected in the period that still stand and match.
             */
            totalEarthquakes: number;
            /** @description The model's name, or rules. */
            writer: string;
        };
        EarthquakeReportList: {
            nextCursor?: string;
            reports: components["schemas"]["EarthquakeReportSummary"][] | null;
        };
        EarthquakeReportSummary: {
            /** Format: date-time */
            generatedAt: string;
            /** Format: date-time */
            periodEnd: string;
            /** Format: date-time */
            periodStart: string;
            reportId: string;
            /** @description Cut to 200 characters. */
            summary: string;
            /**
             * Format: int64
             * @description The quakes detected in the period that still stand and match.
             */
            totalEarthquakes: number;
            /** @description The model's name, or rules. */
            writer: string;
        };
        EarthquakeSketch: {
            /** @description The PAGER impact level: green, yellow, orange or red. */
            alert: string | null;
            areaId: string;
            coordinates: components["schemas"]["QuakeCoordinates"];
            /** @description Set if it is retracted because it has turned out to be this other quake. */
            duplicateOf?: string;
            earthquakeId: string;
            /** Format: int64 */
            felt?: number | null;
            /** Format: double */
            magnitude: number | null;
            /** @description Untrusted text. */
            place: string;
            /** Format: date-time */
            time: string;
            /** @description Marks a large event in an oceanic region. It is not a warning. */
            tsunami: boolean;
            /** @description An open set: earthquake, explosion, quarry blast and more. */
            type: string;
            /**
             * @description Set if it does not count any more.
             * @enum {string}
             */
            withdrawn?: "retracted" | "no longer matches";
        };
        EarthquakeUsage: {
            /** Format: int64 */
            limit: number;
            /**
             * Format: int64
             * @description Since midnight UTC, failed calls included.
             */
            today: number;
        };
        QuakeBox: {
            /** Format: double */
            latMax: number;
            /** Format: double */
            latMin: number;
            /** Format: double */
            lonMax: number;
            /** Format: double */
            lonMin: number;
        };
        QuakeCoordinates: {
            /**
             * Format: double
             * @description In km. Negative is above the reference level.
             */
            depth: number | null;
            /** Format: double */
            latitude: number;
            /** Format: double */
            longitude: number;
        };
        QuakeFilter: {
            /** @description In place of region. */
            box?: components["schemas"]["QuakeBox"];
            /**
             * Format: double
             * @description A negative depth passes, and an unknown one does not.
             */
            maxDepthKm?: number | null;
            /**
             * Format: double
             * @description The default is 2.5. An unknown magnitude never passes.
             */
            minMagnitude?: number | null;
            /**
             * @description A coarse box: regions overlap, and some quakes are in none.
             * @enum {string|null}
             */
            region?: "pacific" | "americas" | "europe" | "asia" | "africa" | null;
            /** @description In any case. The default is earthquake alone. */
            types?: string[] | null;
        };
        QuakeRegion: {
            box: components["schemas"]["QuakeBox"];
            name: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    getHome: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain; charset=utf-8": unknown;
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    discard: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    postFeedHook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                scope: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": unknown;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReceiverAcknowledgement"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    postHook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                scope: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": unknown;
            };
        };
        responses: {
            /** @description Stored, for any other kind. Slack is answered in text, and Twilio in TwiML. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HookReceipt"];
                    "text/plain; charset=utf-8": unknown;
                    "text/xml": unknown;
                };
            };
            /** @description Stored, for the kinds github and standard-webhooks. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HookReceipt"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getMetrics: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain; charset=utf-8": unknown;
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getOpenAPI: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": unknown;
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getPlanSchema: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": unknown;
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getReadiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Readiness"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getActivity: {
        parameters: {
            query?: {
                /** @description The length of a step. */
                stepMs?: number;
                /** @description How many steps, up to now. */
                steps?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ActivityReport"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaContext: {
        parameters: {
            query?: {
                /** @description List the first events after this cursor. With -1, list the latest. */
                since_seq?: number;
                /** @description List the first events logged after this instant. */
                since?: string;
                event_limit?: number;
                include_finished?: boolean;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaContext"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaListCalendars: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaCalendarList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaImportCalendar: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaImportArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaImport"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaPreviewCalendar: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaPreviewArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CalendarPreview"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaPruneCalendar: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaPruneArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaRemoval"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaRemoveCalendar: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaRemoveArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaRemoval"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaLog: {
        parameters: {
            query?: {
                /** @description List the entries after this one. */
                since_seq?: number;
                /** @description The most to list. The default is 100. */
                limit?: number;
                /** @description How long to wait while there is no such entry. More than 25,000 counts as that. */
                wait_ms?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaLogPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaListPending: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaPendingList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaConfirmAction: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaHeldKey"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaRejectAction: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaHeldKey"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaRefusal"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaPlan: {
        parameters: {
            query: {
                /** @description The span's first instant, with a UTC offset. */
                from: string;
                /** @description The instant after its last, at most 62 days on. */
                to: string;
                /** @description The instant as of which to show it. The default is now. */
                at?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaPlan"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaListRecurrences: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaSeriesList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaCreateRecurrence: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaCreateSeriesArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaSeriesResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaEndRecurrence: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaEnding"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaSeriesResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaUpdateRecurrence: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaSeriesChange"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaSeriesResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaState: {
        parameters: {
            query: {
                /** @description A past or future instant, with a UTC offset. */
                at: string;
                include_finished?: boolean;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaMoment"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaCreateTask: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaCreateArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaCancelTask: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaCancelling"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaCarryForwardTask: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaMoving"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaCompleteTask: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaKeyed"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaRescheduleTask: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaMoving"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaStartTask: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaKeyed"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    agendaSetTimezone: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgendaZoneArgs"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgendaZoneResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listApprovals: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                status?: "pending" | "approved" | "done" | "failed" | "denied" | "expired";
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApprovalRequestPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getApproval: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApprovalDetail"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approveChange: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ApprovalAnswer"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApprovalRequest"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    denyChange: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ApprovalAnswer"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApprovalRequest"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listAudit: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                /** @description An action such as wake.delivered, or its first word. */
                action?: string;
                /** @description An ID or name. A trigger's ID gives the entries of its wakes too. */
                subject?: string;
                /** @description The name of who acted. */
                actor?: string;
                /** @description Leave out what was done before this. */
                since?: string;
                /** @description Which come first. */
                order?: "newest" | "oldest";
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditEntryPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getAuditHead: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditHead"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    verifyAudit: {
        parameters: {
            query?: {
                /** @description A head that was saved earlier, which the log must still hold. */
                head?: string;
                /** @description The nextCursor of the call before. */
                cursor?: string;
                /** @description The most entries to check: 20,000 unless given, and never more. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditVerification"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listContracts: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                /** @description List only the versions of this event. */
                name?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ContractPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listEventSources: {
        parameters: {
            query?: {
                /** @description Only events of this name, with all of their fields. */
                name?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["InsightCatalog"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listEventTypes: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OutletEventTypePage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getEventType: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OutletEventType"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putEventType: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["OutletDeclaration"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OutletEventType"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteEventType: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listEvents: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                name?: string;
                /** @description The source that the events came from. */
                serverId?: string;
                /** @description Words that must each be part of the name, the ID or the data, in any case. */
                q?: string;
                /** @description Leave out events that arrived before this. */
                since?: string;
                /** @description Which come first. */
                order?: "newest" | "oldest";
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventlogEvents"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    postEvents: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEvent"] | components["schemas"]["NewEvent"][];
            };
        };
        responses: {
            /** @description Accepted */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReceiverReceipt"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getEvent: {
        parameters: {
            query?: {
                /** @description The source that the event came from, if any. */
                serverId?: string;
                /** @description Leave out events that arrived after this. Give the event's receivedAt, if you have it. */
                receivedBy?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventlogEvent"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getLogin: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthLogin"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    redeemTicket: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AuthRedemption"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthSession"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    endSession: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listParked: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EvaluatorParkedPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    discardParked: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replayParked: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Accepted */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Replaying"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    startProbe: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Accepted */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Probe"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getProbe: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Probe"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getQuota: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QuotaLimits"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putQuota: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["QuotaLimits"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QuotaLimits"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listRuntimes: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RuntimePage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getRuntime: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Runtime"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putRuntime: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RuntimeSettings"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Runtime"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteRuntime: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    testRuntime: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeAttempt"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listScopes: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthScopePage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    previewSource: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SourceSample"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourcePreview"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listSources: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourcePage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getSource: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Source"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putSource: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SourceSettings"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Source"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteSource: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listSourceSubscriptions: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FeedSubscriptionPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getStatus: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listSubscriptions: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OutletEventSubscriptionPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getSubscription: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OutletEventSubscription"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteSubscription: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    createTicket: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthTicket"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listTokens: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                /** @description Only this scope's tokens. */
                scope?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthTokenPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    createToken: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AuthTokenRequest"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthNewToken"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    revokeToken: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listTriggers: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                /** @description The default is all but deleted. */
                status?: "active" | "paused" | "completed" | "expired" | "deleted";
                /** @description Only your own that were applied in this group. */
                group?: string;
                /** @description Words that must each be part of the ID, description, owner, target or an event's name, in any case. */
                q?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSummaryPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    createTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSaved"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    applyTrigger: {
        parameters: {
            query: {
                /** @description The trigger to create or update. The plan need not repeat it. */
                triggerId: string;
                /** @description Names the set of plans, such as a folder, that this one belongs to. */
                group: string;
                /** @description Only say what would be done. */
                dryRun?: boolean;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerApplied"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    backtestPlan: {
        parameters: {
            query?: {
                /** @description When the trigger is taken to have been created. For a plan the default is its since, or else the start of the log; for a trigger, its version's own life. */
                from?: string;
                /** @description The last instant that the clock reaches. The default is now. */
                until?: string;
                /** @description The most firings to list: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BacktestResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    completePlan: {
        parameters: {
            query?: {
                /** @description A JSON Pointer into the plan. The default is the plan itself. */
                pointer?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PlanChoices"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    planTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerPlanned"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    simulateTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["BacktestTrial"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BacktestResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerDetail"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    updateTrigger: {
        parameters: {
            query?: {
                /** @description Refuse with a 409 unless this is the version that is replaced. */
                ifVersion?: string;
                /** @description Refuse with a 409 unless the trigger has this createdAt. One that is deleted and created again starts again at version 1. */
                ifCreatedAt?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSaved"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerChanged"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    backtestTrigger: {
        parameters: {
            query?: {
                /** @description When the trigger is taken to have been created. For a plan the default is its since, or else the start of the log; for a trigger, its version's own life. */
                from?: string;
                /** @description The last instant that the clock reaches. The default is now. */
                until?: string;
                /** @description The most firings to list: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BacktestResult"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listFirings: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerstoreFiringPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listPartitions: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return, and never more than 100. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerPartitionPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    pauseTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerChanged"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resumeTrigger: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerChanged"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listVersions: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return, and never more than 20. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerVersionPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    waitForTrigger: {
        parameters: {
            query?: {
                /** @description How long to wait while there is nothing to give. More than 25,000 counts as that. */
                waitMs?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeEnvelope"];
                };
            };
            /** @description The trigger has no wake yet. */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listWaiting: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerOutlook"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listWakes: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                triggerId?: string;
                /** @description failing picks the queued wakes that wait for a retry. */
                status?: "queued" | "failing" | "held" | "delivered" | "dead_letter";
                runtime?: string;
                /** @description Leave out wakes that were due before this. */
                since?: string;
                /** @description Words that must each be part of the wake's ID, its trigger's ID or its target, in any case. */
                q?: string;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakePage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    claimWake: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["WakeClaimRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeClaim"];
                };
            };
            /** @description No wake is ready. */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    discardHeldWakes: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["WakeHeldRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeBatch"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    followWakes: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
                triggerId?: string;
                /** @description failing picks the queued wakes that wait for a retry. */
                status?: "queued" | "failing" | "held" | "delivered" | "dead_letter";
                runtime?: string;
                /** @description Leave out wakes that were due before this. */
                since?: string;
                /** @description Words that must each be part of the wake's ID, its trigger's ID or its target, in any case. */
                q?: string;
                /** @description How long to wait while there is nothing to give. More than 25,000 counts as that. */
                waitMs?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeFeed"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    redeliverWakes: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["WakeRedeliverRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeBatch"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    releaseHeldWakes: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["WakeHeldRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeBatch"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    retryWakes: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["WakeRetryRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeBatch"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getWake: {
        parameters: {
            query?: {
                /** @description Leave out the data of the evidence before this index. */
                dataFrom?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeEnvelope"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    ackWake: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WakeAckRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Wake"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listWakeEvents: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                /** @description The most items to return: 100 unless given, and never more than 1,000. */
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeEventPage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    failWake: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WakeFailRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Wake"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    redeliverWake: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Wake"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    releaseWake: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WakeLeaseRequest"];
            };
        };
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    renewWake: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WakeLeaseRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WakeLease"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesListCustomers: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeCustomerList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesListAlerts: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeAlertList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesGetConfig: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeConfig"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesPutConfig: {
        parameters: {
            query?: {
                /** @description Refuse with a 409 unless the stored config has this revision. 0 stands for no config. */
                ifRevision?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EarthquakeChoices"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeConfig"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesDeactivate: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeDeactivation"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesGetConversation: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeMessageList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesListDeadLetters: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                limit?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeDeadLetterList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesRedeliver: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                customerId: string;
                wakeId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Wake"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesListEarthquakes: {
        parameters: {
            query?: {
                /** @description Also list the quakes of this many of the latest reports. */
                reports?: number;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeQuakeList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesPutModelLimit: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EarthquakeModelLimit"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeUsage"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesListReports: {
        parameters: {
            query?: {
                /** @description The nextCursor of the page before. */
                cursor?: string;
                limit?: number;
                /** @description Only the newest. */
                latest?: boolean;
            };
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeReportList"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesGetReport: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
                reportId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeReport"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesGetSubscriptions: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeHealth"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesGetOverview: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeOverview"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    earthquakesTriggerBriefing: {
        parameters: {
            query?: never;
            header?: {
                /** @description The scope in which to act: for the operator, and for a user who is in several. */
                "Rouse-Scope"?: string;
                /** @description SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409. */
                "Rouse-Identity"?: string;
                /** @description Makes a retry within 24 hours get the first response, and change nothing. */
                "Idempotency-Key"?: string;
            };
            path: {
                customerId: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["EarthquakeBriefingRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EarthquakeBriefingReceipt"];
                };
            };
            /** @description A refusal or a failure. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    receiveWake: {
        parameters: {
            query?: never;
            header: {
                /** @description The wake's ID, which is the same at every attempt. */
                "webhook-id": string;
                /** @description The time of this attempt, in Unix seconds. */
                "webhook-timestamp": string;
                /** @description Made with the runtime's secret. */
                "webhook-signature": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WakePacket"];
            };
        };
        responses: {
            /** @description The wake is delivered. */
            "2XX": {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
}
