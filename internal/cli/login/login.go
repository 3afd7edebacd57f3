// Package login signs a user in to a service, with an authorisation code and PKCE, and keeps the sign-in alive.
package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"

	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/transport/client"
)

// A redirect is not followed, since it would carry a code or a token elsewhere.
var transport = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Browser takes the user to the hosted login, and brings back its answer.
type Browser interface {
	// Visit picks one of the callbacks, and has the user open the link for it. It
	// returns the query that the callback was given, whose state must be this one.
	Visit(ctx context.Context, callbacks []string, link func(callback string) string, state string) (url.Values, error)
}

// SignIn has the user sign in to a service, and saves nothing. It also returns the user's e-mail address, if that is known.
func SignIn(ctx context.Context, service string, browser Browser) (_ home.SignIn, email string, _ error) {
	how, err := discover(ctx, service)
	if err != nil {
		return home.SignIn{}, "", err
	}
	s := home.SignIn{ClientID: how.ClientID, TokenEndpoint: how.TokenEndpoint, RevocationEndpoint: how.RevocationEndpoint, SendIDToken: how.SendIDToken}
	config := configOf(s)
	config.Endpoint.AuthURL, config.Scopes = how.AuthorizationEndpoint, how.Scopes

	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if how.Audience != "" {
		options = append(options, oauth2.SetAuthURLParam("audience", how.Audience))
	}
	answer, err := browser.Visit(ctx, how.RedirectURIs, func(callback string) string {
		config.RedirectURL = callback
		return config.AuthCodeURL(state, options...)
	}, state)
	if err != nil {
		return s, "", err
	}
	if answer.Get("code") == "" {
		return s, "", fmt.Errorf("the sign-in was refused: %.300s", cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason was given"))
	}
	token, err := config.Exchange(withTransport(ctx), answer.Get("code"), oauth2.VerifierOption(verifier))
	if code := refusalIn(err); code != "" {
		return s, "", fmt.Errorf(`the identity provider did not take the sign-in's code (%.80s), which is good for a few minutes; run "rouse login" again`, code)
	} else if err != nil {
		return s, "", unreachable(s.TokenEndpoint, err)
	}
	s = with(s, token)
	if s.AccessToken == "" {
		return s, "", errors.New("the identity provider gave no ID token; ask the operator to add openid to ROUSE_OIDC_SCOPES")
	}
	return s, auth.Unverified(idToken(token)).Get("email").Str, nil // The address is only shown.
}

func discover(ctx context.Context, service string) (auth.Login, error) {
	how, err := client.GetLogin().Do(ctx, client.Client{URL: service})
	if u, unparsed := url.Parse(service); unparsed == nil && u.Path != "" && client.Status(err) == http.StatusNotFound {
		return how, fmt.Errorf("%s has no sign-in; unless a proxy adds the path, give only %s://%s", service, u.Scheme, u.Host)
	}
	if client.Status(err) == http.StatusNotFound {
		return how, fmt.Errorf("%s has no sign-in; set ROUSE_URL to it, and ROUSE_TOKEN to a token from its operator", service)
	} else if err != nil {
		return how, err
	}
	// One of these is handed to the system to open, and the others are sent secrets.
	sound := auth.Confidential(how.AuthorizationEndpoint) && auth.Confidential(how.TokenEndpoint) && auth.Confidential(cmp.Or(how.RevocationEndpoint, how.TokenEndpoint))
	for _, callback := range how.RedirectURIs {
		sound = sound && auth.Loopback(callback)
	}
	if !sound || len(how.RedirectURIs) == 0 {
		return how, fmt.Errorf("%s offers a sign-in that is not safe: its endpoints must be https, and its callbacks on this machine", service)
	}
	return how, nil
}

func configOf(s home.SignIn) *oauth2.Config {
	return &oauth2.Config{ClientID: s.ClientID, Endpoint: oauth2.Endpoint{TokenURL: s.TokenEndpoint, AuthStyle: oauth2.AuthStyleInParams}}
}

func withTransport(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, transport)
}

// with takes the token that the service wants. It leaves AccessToken empty if the answer has none such.
func with(s home.SignIn, token *oauth2.Token) home.SignIn {
	s.AccessToken, s.ExpiresAt, s.RefreshToken = token.AccessToken, token.Expiry.UTC(), token.RefreshToken
	if s.SendIDToken {
		s.AccessToken = idToken(token)
	}
	if s.SendIDToken || token.Expiry.IsZero() {
		s.ExpiresAt = time.Unix(auth.Unverified(s.AccessToken).Get("exp").Int(), 0).UTC()
	}
	return s
}

func idToken(token *oauth2.Token) string {
	id, _ := token.Extra("id_token").(string)
	return id
}

// refusalIn returns the OAuth code with which the pool has refused for good, and nothing for any other failure.
func refusalIn(err error) string {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if ok && (refusal.Response.StatusCode == http.StatusBadRequest || refusal.Response.StatusCode == http.StatusUnauthorized) {
		return refusal.ErrorCode
	}
	return ""
}

// unreachable leaves out the body of an answer, which may quote the request.
func unreachable(endpoint string, err error) error {
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		err = fmt.Errorf("it gave %s", answer.Response.Status)
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return &client.UnreachableError{URL: endpoint, Cause: err}
}
